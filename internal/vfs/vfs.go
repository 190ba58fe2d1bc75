// Package vfs is the seam between ledge and the file system. Everything that
// must be durable goes through it, so tests can fail any call or cut the power.
package vfs

import (
	"errors"
	"io"
)

// FS is a file system. Names are whole paths. Errors match those of package
// os: fs.ErrNotExist, fs.ErrExist and syscall.ENOSPC.
type FS interface {
	// Create makes a file that must not exist yet, private to this user.
	Create(name string, mode Mode) (File, error)
	// Open opens a file for reading.
	Open(name string, mode Mode) (File, error)
	Mkdir(name string) error
	Remove(name string) error
	Rename(from, to string) error
	// List returns the names in a folder, sorted.
	List(dir string) ([]string, error)
	// SyncDir makes the folder's creations, removals and renames durable.
	SyncDir(dir string) error
	// Lock takes a folder for this process, or fails with ErrLocked.
	Lock(dir string) (io.Closer, error)
	// Space describes the volume that holds dir.
	Space(dir string) (Space, error)
}

// Mode says how a file will be read or written.
type Mode int

const (
	// Cached I/O goes through the page cache.
	Cached Mode = iota
	// Appended is for a file that grows in whole blocks, by one write at a time.
	// Long writes are Direct, which spares the kernel a copy and its memory.
	Appended

	// Direct I/O bypasses it where the volume allows. Its memory, offset
	// and length must be multiples of 4 KiB.
	Direct
)

// File is an open file.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	// ReadCached fills p if it can do so without waiting for the disk.
	ReadCached(p []byte, offset int64) bool
	// Sync makes what was written durable. After a failure the file's contents
	// are unknown and a second Sync proves nothing: abandon the file.
	Sync() error
	Size() (int64, error)
}

// SyncedWriter is a File for which a write and its sync cost less as one call.
type SyncedWriter interface {
	WriteSynced(p []byte, offset int64) error
}

// Space describes a volume.
type Space struct {
	Volume      uint64 // equal for folders on one volume
	Free, Total int64  // bytes
}

var (
	// ErrLocked means that another process holds the folder.
	ErrLocked = errors.New("in use by another ledge process")

	// ErrUnreachable means that the machine with the files did not answer. The
	// call may have been carried out.
	ErrUnreachable = errors.New("its node cannot be reached")
)
