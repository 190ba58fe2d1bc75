package vfs

import (
	"os"

	"golang.org/x/sys/unix"
)

// bypassCache is best effort: a volume without direct I/O stays cached.
func bypassCache(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_NOCACHE, 1) }

// syncData relies on os using F_FULLFSYNC, which reaches past the disk's cache.
func syncData(f *os.File) error { return f.Sync() }

// ReadCached always declines: macOS has no read that refuses to wait.
func (osFile) ReadCached([]byte, int64) bool { return false }

// startWriteBack does nothing: macOS takes no such hint.
func startWriteBack(uintptr, int64, int64) {}
