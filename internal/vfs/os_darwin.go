package vfs

import (
	"os"

	"golang.org/x/sys/unix"
)

// bypassCache is best effort: a volume without direct I/O stays cached.
func bypassCache(fd uintptr, on bool) {
	setting := 0
	if on {
		setting = 1
	}
	_, _ = unix.FcntlInt(fd, unix.F_NOCACHE, setting)
}

// syncData relies on os using F_FULLFSYNC, which reaches past the disk's cache.
func syncData(f *os.File) error { return f.Sync() }

// ReadCached always declines: macOS has no read that refuses to wait.
func (osFile) ReadCached([]byte, int64) bool { return false }
