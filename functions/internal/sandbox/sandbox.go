// Package sandbox takes from a runner everything but its sockets, in case a
// script ever breaks out of its engine.
package sandbox

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Enter confines the calling process for good, as far as the kernel allows. Of
// the descriptors that it inherited, it keeps those up to lastFD.
func Enter(lastFD int) error {
	closeInherited(lastFD)
	if err := unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}); err != nil {
		return fmt.Errorf("disable core dumps: %w", err)
	}
	return confine()
}

// closeInherited closes what the server's own parent, such as a shell, left
// open. Whatever Go opened is marked close-on-exec, which tells the two apart.
func closeInherited(lastFD int) {
	open, _ := os.ReadDir("/dev/fd") // a bare container may have none
	for _, entry := range open {
		fd, err := strconv.Atoi(entry.Name())
		if err != nil || fd <= lastFD {
			continue
		}
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}
