package host

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"

	"github.com/ledgestore/ledge/functions/internal/guard"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

const lastWordsBytes = 1 << 10 // the start of a Go crash names its cause

// process is a runner's operating-system side. It needs no death signal: a
// runner exits when its sockets close, as they do however the server ends.
type process struct {
	cmd    *exec.Cmd
	stderr lastWords
}

func startProcess() (*process, *wire.Conn, error) {
	path, err := executable()
	if err != nil {
		return nil, nil, err
	}
	conn, theirs, err := wire.Connect()
	if err != nil {
		return nil, nil, err
	}
	defer theirs[0].Close()
	defer theirs[1].Close()

	p := new(process)
	p.cmd = &exec.Cmd{
		Path:       path,
		Args:       []string{"ledge", wire.RunnerArg},
		Env:        []string{},
		Dir:        "/",
		Stderr:     &p.stderr,
		ExtraFiles: theirs,
		// Ctrl-C must reach the server alone, which drains its requests first.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if err := p.cmd.Start(); err != nil {
		conn.Close()
		return nil, nil, err
	}
	return p, conn, nil
}

// executable names this very binary, on Linux even after an upgrade replaced it.
func executable() (string, error) {
	const self = "/proc/self/exe"
	if _, err := os.Stat(self); err == nil && runtime.GOOS == "linux" {
		return self, nil
	}
	return os.Executable()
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
		return fmt.Sprintf("%v of %d MB", guard.ErrMemory, limits.MemoryBytes>>20)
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
