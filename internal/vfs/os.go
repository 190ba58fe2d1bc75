package vfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// OS is the operating system's file system.
type OS struct{}

// Create implements FS.
func (OS) Create(name string, mode Mode) (File, error) {
	return openIn(mode, name, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL)
}

// Open implements FS.
func (OS) Open(name string, mode Mode) (File, error) { return openIn(mode, name, unix.O_RDONLY) }

func openIn(mode Mode, name string, flags int) (File, error) {
	f, err := openFile(name, flags)
	if err != nil {
		return nil, err
	}
	switch mode {
	case Appended:
		return &appendedFile{osFile: osFile{f}}, nil
	case Direct:
		bypassCache(f.Fd(), true)
	}
	return osFile{f}, nil
}

// openFile skips os.OpenFile's four calls to try the poller, which never takes
// a regular file.
func openFile(name string, flags int) (*os.File, error) {
	for {
		fd, err := unix.Open(name, flags|unix.O_CLOEXEC, 0o600)
		if err == nil {
			return os.NewFile(uintptr(fd), name), nil
		}
		if !errors.Is(err, unix.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: name, Err: err}
		}
	}
}

// Mkdir implements FS.
func (OS) Mkdir(name string) error { return os.Mkdir(name, 0o700) }

// Remove implements FS.
func (OS) Remove(name string) error { return os.Remove(name) }

// Rename implements FS.
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// List implements FS.
func (OS) List(dir string) ([]string, error) {
	f, err := openFile(dir, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := f.Readdirnames(0)
	slices.Sort(names)
	return names, err
}

// SyncDir implements FS.
func (OS) SyncDir(dir string) error {
	f, err := openFile(dir, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Lock implements FS. The kernel drops the lock when the process dies.
func (OS) Lock(dir string) (io.Closer, error) {
	f, err := openFile(dir, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = f.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = ErrLocked
		}
		return nil, &fs.PathError{Op: "lock", Path: dir, Err: err}
	}
	return dirLock{f}, nil
}

type dirLock struct{ dir *os.File }

// Close unlocks first: a child between fork and exec shares the descriptor,
// and would otherwise keep the lock for a moment.
func (l dirLock) Close() error {
	return errors.Join(unix.Flock(int(l.dir.Fd()), unix.LOCK_UN), l.dir.Close())
}

// Space implements FS.
func (OS) Space(dir string) (Space, error) {
	var volume unix.Statfs_t
	var stat unix.Stat_t
	if err := errors.Join(unix.Statfs(dir, &volume), unix.Stat(dir, &stat)); err != nil {
		return Space{}, &fs.PathError{Op: "statfs", Path: dir, Err: err}
	}
	block := uint64(volume.Bsize)
	return Space{
		Volume: uint64(stat.Dev), //nolint:unconvert // Its type differs between systems.
		Free:   int64(volume.Bavail * block),
		Total:  int64(volume.Blocks * block),
	}, nil
}

type osFile struct{ *os.File }

func (f osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// Sync also fails for a file that has been deleted, say with its whole drive
// folder: the kernel would sync it happily, and forget it on close.
func (f osFile) Sync() error {
	var stat unix.Stat_t
	err := syncData(f.File)
	if err == nil {
		err = unix.Fstat(int(f.Fd()), &stat)
	}
	if err == nil && stat.Nlink == 0 {
		err = fs.ErrNotExist
	}
	if err != nil {
		return &fs.PathError{Op: "sync", Path: f.Name(), Err: err}
	}
	return nil
}

// directBytes is the shortest write for which skipping the page cache saves more
// than it costs the next reader.
const directBytes = 64 << 10

// appendedFile has one writer.
type appendedFile struct {
	osFile
	direct, refused bool
}

func (f *appendedFile) WriteAt(p []byte, offset int64) (int, error) {
	if direct := len(p) >= directBytes && !f.refused; direct != f.direct {
		f.direct = direct
		bypassCache(f.Fd(), direct)
	}
	n, err := f.osFile.WriteAt(p, offset)
	if f.direct && errors.Is(err, unix.EINVAL) { // the volume wants a coarser alignment
		f.direct, f.refused = false, true
		bypassCache(f.Fd(), false)
		return f.osFile.WriteAt(p, offset)
	}
	return n, err
}
