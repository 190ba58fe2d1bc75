package place

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ledgestore/ledge/internal/vfs"
)

// Folder is a Place on a file system, which the first Put makes.
type Folder string

func (f Folder) String() string { return string(f) }

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Put implements Place. Each writer has its own temporary file, since two
// backups may write the same name at once.
func (f Folder) Put(ctx context.Context, name string, data []byte) error {
	dir, base := filepath.Split(f.path(name))
	dir = filepath.Clean(dir)
	if err := errors.Join(ctx.Err(), vfs.MkdirAll(vfs.OS{}, dir)); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, base+".*"+vfs.TempSuffix)
	if err != nil {
		return err
	}
	if _, err = temp.Write(data); err == nil {
		err = temp.Sync()
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), f.path(name))
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // or else a prune does
		return err
	}
	return vfs.OS{}.SyncDir(dir)
}

// Get implements Place.
func (f Folder) Get(ctx context.Context, name string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > maxFileBytes {
		return nil, ErrTooLarge
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// List implements Place.
func (f Folder) List(ctx context.Context, folder string, visit func(name string, size int64)) error {
	return fs.WalkDir(os.DirFS(string(f)), folder, func(name string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case entry.IsDir():
			// A run that died may have left names unsynced, which this one will rely on.
			_ = vfs.OS{}.SyncDir(f.path(name)) // read-only media refuse, and need none
		default:
			visit(name, info.Size())
		}
		return ctx.Err()
	})
}

// Delete implements Place.
func (f Folder) Delete(ctx context.Context, name string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.Remove(f.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return vfs.OS{}.SyncDir(filepath.Dir(f.path(name)))
}
