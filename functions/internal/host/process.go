package host

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

const lastWordsBytes = 1 << 10 // the start of a Go crash names its cause

// process is a runner's operating-system side. It needs no death signal: a
// runner exits when its socket closes, as it does however the server ends.
type process struct {
	cmd    *exec.Cmd
	stderr lastWords
}

func startProcess() (*process, *os.File, error) {
	path, err := executable()
	if err != nil {
		return nil, nil, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	defer theirs.Close()

	p := new(process)
	p.cmd = &exec.Cmd{
		Path:       path,
		Args:       []string{"ledge", wire.RunnerArg},
		Env:        []string{},
		Dir:        "/",
		Stderr:     &p.stderr,
		ExtraFiles: []*os.File{theirs},
		// Ctrl-C must reach the server alone, which drains its requests first.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if err := p.cmd.Start(); err != nil {
		_ = ours.Close()
		return nil, nil, err
	}
	return p, ours, nil
}

// executable names this very binary, on Linux even after an upgrade replaced it.
func executable() (string, error) {
	const self = "/proc/self/exe"
	if _, err := os.Stat(self); err == nil && runtime.GOOS == "linux" {
		return self, nil
	}
	return os.Executable()
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // no other child may inherit either end
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	if err := syscall.SetNonblock(fds[0], true); err != nil {
		_, _ = syscall.Close(fds[0]), syscall.Close(fds[1])
		return nil, nil, os.NewSyscallError("fcntl", err)
	}
	return os.NewFile(uintptr(fds[0]), "runner"), os.NewFile(uintptr(fds[1]), "server"), nil
}

// reap kills the process if it still runs, and says what it seems to have died of.
func (p *process) reap() string {
	_ = p.cmd.Process.Kill()
	status := p.cmd.Wait()
	said := p.stderr.text
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return bytes.Contains(said, []byte(phrase)) })
	}
	switch {
	case mentions("stack exceeds"):
		return "exceeded the maximum call stack size"
	case mentions("out of memory", "cannot allocate", "failed to allocate", "address space"):
		return fmt.Sprintf("exceeded the memory limit of %d MB", limits.MemoryBytes>>20)
	}
	firstLine, _, _ := bytes.Cut(said, []byte("\n"))
	return fmt.Sprintf("the runner stopped (%v) %q", status, firstLine)
}

// lastWords keeps the start of what is written to it.
type lastWords struct{ text []byte }

func (w *lastWords) Write(p []byte) (int, error) {
	w.text = append(w.text, p[:min(len(p), lastWordsBytes-len(w.text))]...)
	return len(p), nil
}
