package vfs

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// bypassCache is best effort: a volume without direct I/O stays cached.
func bypassCache(fd uintptr, on bool) {
	flags := 0
	if on {
		flags = unix.O_DIRECT
	}
	_, _ = unix.FcntlInt(fd, unix.F_SETFL, flags)
}

func syncData(f *os.File) error {
	for {
		if err := unix.Fdatasync(int(f.Fd())); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (f osFile) ReadCached(p []byte, offset int64) bool {
	n, err := unix.Preadv2(int(f.Fd()), [][]byte{p}, offset, unix.RWF_NOWAIT)
	return err == nil && n == len(p)
}
