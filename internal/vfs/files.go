package vfs

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// TempSuffix ends the name of a file that is not yet complete.
const TempSuffix = ".tmp"

// MkdirAll makes dir and its missing parents, durably.
func MkdirAll(fsys FS, dir string) error {
	parent := filepath.Dir(dir)
	err := fsys.Mkdir(dir)
	if errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err = MkdirAll(fsys, parent); err == nil {
			err = fsys.Mkdir(dir)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// An existing folder may come from a run that died before this sync. Its
	// parent need not be ours to read, though.
	syncErr := fsys.SyncDir(parent)
	if err != nil && errors.Is(syncErr, fs.ErrPermission) {
		return nil
	}
	return syncErr
}

// WriteFile replaces name with data, durably and all at once.
func WriteFile(fsys FS, name string, data []byte) error {
	temp := name + TempSuffix
	if err := fsys.Remove(temp); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f, err := fsys.Create(temp, Cached)
	if err != nil {
		return err
	}
	if _, err = f.WriteAt(data, 0); err == nil {
		err = f.Sync()
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	if err := fsys.Rename(temp, name); err != nil {
		return err
	}
	return fsys.SyncDir(filepath.Dir(name))
}

// WriteSynced writes p to f and syncs it.
func WriteSynced(f File, p []byte, offset int64) error {
	if w, ok := f.(SyncedWriter); ok {
		return w.WriteSynced(p, offset)
	}
	if _, err := f.WriteAt(p, offset); err != nil {
		return err
	}
	return f.Sync()
}

// ReadFile returns the contents of a file of at most limit bytes.
func ReadFile(fsys FS, name string, limit int64) ([]byte, error) {
	f, err := fsys.Open(name, Cached)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	size, err := f.Size()
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, fmt.Errorf("%s is larger than %d bytes", name, limit)
	}
	data := make([]byte, size)
	if _, err := f.ReadAt(data, 0); err != nil && size > 0 {
		return nil, err
	}
	return data, nil
}
