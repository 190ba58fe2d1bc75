package drive

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/vfs"
)

// File is an open file on a drive.
type File struct {
	Drive *Drive
	file  vfs.File
	mode  vfs.Mode
}

func (d *Drive) fs() vfs.FS {
	if d.Remote() {
		return d.peer
	}
	return d.set.fs
}

// path returns what d.fs calls a file. Another node's Resolve undoes it.
func (d *Drive) path(name string) string {
	if d.Remote() {
		return filepath.Join(d.ID.String(), name)
	}
	return filepath.Join(d.Path, name)
}

// Create makes a file for writing, replacing none. Its name is durable only
// after SyncDir.
func (d *Drive) Create(name string, mode vfs.Mode) (*File, error) {
	f, err := write(d, func() (vfs.File, error) { return d.fs().Create(d.path(name), mode) })
	if err != nil {
		return nil, err
	}
	return &File{d, f, mode}, nil
}

// CreateTemp makes the file that Publish will move to name, replacing any left
// by an earlier attempt.
func (d *Drive) CreateTemp(name string) (*File, error) {
	if err := d.Remove(name + vfs.TempSuffix); err != nil {
		return nil, err
	}
	return d.Create(name+vfs.TempSuffix, vfs.Cached)
}

// Publish durably moves a synced file from CreateTemp to its name.
func (d *Drive) Publish(name string) error {
	err := d.change(func() error { return d.fs().Rename(d.path(name)+vfs.TempSuffix, d.path(name)) })
	if err != nil {
		return err
	}
	return d.SyncDir(filepath.Dir(name))
}

// Open opens a file for reading.
func (d *Drive) Open(name string, mode vfs.Mode) (*File, error) {
	f, err := read(d, func() (vfs.File, error) { return d.fs().Open(d.path(name), mode) })
	if err != nil {
		return nil, err
	}
	return &File{d, f, mode}, nil
}

// Has reports whether a file can be opened.
func (d *Drive) Has(name string) bool {
	f, err := d.Open(name, vfs.Cached)
	if err == nil && d.Remote() { // where opening alone asks nothing
		_, err = f.Size()
	}
	f.Close()
	return err == nil
}

// Remove deletes a file, if it exists.
func (d *Drive) Remove(name string) error {
	return d.change(func() error {
		if err := d.fs().Remove(d.path(name)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// List returns the names in a folder, sorted.
func (d *Drive) List(dir string) ([]string, error) {
	return read(d, func() ([]string, error) { return d.fs().List(d.path(dir)) })
}

// SyncDir makes the names in a folder durable.
func (d *Drive) SyncDir(dir string) error {
	return d.change(func() error { return d.fs().SyncDir(d.path(dir)) })
}

// ReadAt fills p, or fails. Bytes in the page cache cost one system call;
// others are read into a spare buffer, which a hung call can safely keep.
func (f *File) ReadAt(p []byte, offset int64) error {
	if f.mode == vfs.Cached && f.Drive.Online() && f.file.ReadCached(p, offset) {
		return nil
	}
	spare, err := f.Borrow(len(p), offset)
	if err != nil {
		return err
	}
	copy(p, spare.B)
	spare.Release()
	return nil
}

// Borrow is ReadAt for a caller that can use the spare buffer, and release it.
func (f *File) Borrow(size int, offset int64) (*buffer.Buffer, error) {
	spare := f.Drive.set.buffers.Get(size)
	if _, err := read(f.Drive, func() (int, error) { return f.file.ReadAt(spare.B, offset) }); err != nil {
		return nil, err
	}
	return spare, nil
}

// WriteAt writes p. After an error the file must be abandoned.
func (f *File) WriteAt(p []byte, offset int64) error {
	_, err := write(f.Drive, func() (int, error) { return f.file.WriteAt(p, offset) })
	return err
}

// Sync makes what was written durable. After an error the file must be abandoned.
func (f *File) Sync() error { return f.Drive.change(f.file.Sync) }

// WriteSynced is WriteAt and then Sync.
func (f *File) WriteSynced(p []byte, offset int64) error {
	return f.Drive.change(func() error { return vfs.WriteSynced(f.file, p, offset) })
}

// Size returns the file's length.
func (f *File) Size() (int64, error) { return read(f.Drive, f.file.Size) }

// Close lets the file go. It reports nothing, since only Sync says whether
// bytes are safe, and it does nothing to a nil File.
func (f *File) Close() {
	switch {
	case f == nil:
	case f.Drive.Online():
		_ = f.file.Close()
	default:
		go func() { _ = f.file.Close() }() // it may hang with its drive
	}
}
