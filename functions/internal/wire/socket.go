package wire

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Connect returns the server's end of a new connection, and the files that a
// runner must inherit as RunnerIn and RunnerOut.
//
// Each direction has a socket of its own. Go's poller watches a socket both ways,
// so with one it would wake a thread each time that the runner read a frame.
func Connect() (*Conn, []*os.File, error) {
	down, theirIn, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	out := os.NewFile(uintptr(down), "to a runner") // it blocks as yet, so the poller leaves it alone
	up, theirOut, err := socketPair()
	if err != nil {
		return nil, nil, errors.Join(err, out.Close(), theirIn.Close())
	}
	err = errors.Join(syscall.SetNonblock(down, true), syscall.SetNonblock(up, true))
	in := os.NewFile(uintptr(up), "from a runner")
	raw, rawErr := out.SyscallConn()
	if err = errors.Join(err, rawErr); err != nil {
		return nil, nil, errors.Join(err, out.Close(), in.Close(), theirIn.Close(), theirOut.Close())
	}
	return newConn(in, outlet{out, raw}), []*os.File{theirIn, theirOut}, nil
}

func socketPair() (ours int, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // no other child may inherit either end
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return 0, nil, os.NewSyscallError("socketpair", err)
	}
	for _, fd := range fds {
		syscall.CloseOnExec(fd)
		// So that a chunk takes one write, if the system allows.
		_ = syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_SNDBUF, ChunkBytes)
	}
	return fds[0], os.NewFile(uintptr(fds[1]), "server"), nil
}

// outlet is a non-blocking socket that Go's poller does not know.
type outlet struct {
	file *os.File
	raw  syscall.RawConn
}

// offer writes what the socket has room for, and returns the rest.
func (o outlet) offer(data []byte) (rest []byte, err error) {
	n, err := o.file.Write(data)
	if errors.Is(err, syscall.EAGAIN) {
		err = nil
	}
	return data[n:], err
}

// await returns once the socket may have room, or the runner has gone. The next
// offer tells which.
func (o outlet) await() {
	_ = o.raw.Control(func(fd uintptr) {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, -1)
	})
}
