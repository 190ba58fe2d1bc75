package uplink

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

// pollUnseen is poll without a word to Go's scheduler.
func pollUnseen(patience time.Duration) bool {
	input := unix.PollFd{Fd: wire.RunnerIn, Events: unix.POLLIN}
	timeout := unix.NsecToTimespec(patience.Nanoseconds())
	//nolint:gosec // the pointers are converted within the call, as package unsafe requires
	n, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&input)), 1, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
	return errno == 0 && n > 0
}
