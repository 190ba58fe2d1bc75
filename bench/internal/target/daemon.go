package target

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	startTimeout = 5 * time.Minute // a start may rebuild an index
	stopTimeout  = time.Minute
)

// Daemon is a server that the benchmark runs, in a temporary folder of its own.
type Daemon struct {
	Ready time.Duration // from the last launch until it served

	dir      string
	cmd      *exec.Cmd
	launched time.Time
	stop     context.CancelFunc
	exited   chan struct{}
}

// NewDaemon makes the folder, and starts nothing.
func NewDaemon() (*Daemon, error) {
	dir, err := os.MkdirTemp("", "ledge-bench-")
	return &Daemon{dir: dir}, err
}

// Path returns the path of a file in the folder.
func (d *Daemon) Path(name string) string { return filepath.Join(d.dir, name) }

// Data returns the folder in which the server is to store everything.
func (d *Daemon) Data() string { return d.Path("data") }

// Write writes a file in the folder.
func (d *Daemon) Write(name, text string) error {
	return os.WriteFile(d.Path(name), []byte(text), 0o600)
}

// Process returns the process that was launched last.
func (d *Daemon) Process() Process { return Process(d.cmd.Process.Pid) }

// Start launches a command in the folder, and does not wait for it.
func (d *Daemon) Start(env []string, name string, args ...string) error {
	log, err := os.Create(d.Path("log"))
	if err != nil {
		return err
	}
	defer log.Close()

	running, stop := context.WithCancel(context.Background())
	cmd := exec.CommandContext(running, name, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = d.dir, env, log, log
	// Its own group keeps Ctrl-C from stopping it before the buckets are removed.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = stopTimeout
	d.launched = time.Now()
	if err := cmd.Start(); err != nil {
		stop()
		return err
	}
	d.cmd, d.stop, d.exited = cmd, stop, make(chan struct{})
	go func() {
		_ = cmd.Wait() // an early exit shows as failed requests
		close(d.exited)
	}()
	return nil
}

// Until repeats a check until it passes, and notes the time as Ready.
func (d *Daemon) Until(ctx context.Context, check func() error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for err := check(); err != nil; err = check() {
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("wait for it to be ready: %w", errors.Join(ctx.Err(), err))
		case <-d.exited:
			return fmt.Errorf("it exited before it was ready:\n%s", d.log())
		}
	}
	d.Ready = time.Since(d.launched)
	return nil
}

func (d *Daemon) halt() {
	d.stop()
	<-d.exited
}

// Close kills the server and removes its folder.
func (d *Daemon) Close() error {
	if d.cmd != nil {
		select {
		case <-d.exited:
		default:
			_ = syscall.Kill(-d.cmd.Process.Pid, syscall.SIGKILL) // it may just have exited
			d.halt()
		}
	}
	return os.RemoveAll(d.dir)
}

func (d *Daemon) log() string {
	text, _ := os.ReadFile(d.Path("log")) // made before the server started
	return string(text)
}

func (d *Daemon) said(words string) error {
	if !strings.Contains(d.log(), words) {
		return errors.New("it has not said so")
	}
	return nil
}

// FreePorts returns loopback ports that nothing listened on a moment ago.
func FreePorts(count int) (ports []string, err error) {
	for range count {
		listener, err := net.Listen("tcp", anyPort)
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}
