package target

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

const (
	// LocalName is the name of the target that StartLocal starts.
	LocalName = "ledge"

	anyPort      = "127.0.0.1:0"
	startTimeout = 5 * time.Minute // a start may rebuild the index
	stopTimeout  = time.Minute
)

// Local is a ledge with default settings, in a temporary folder.
type Local struct {
	Target
	Exports map[string]string // what "ledge env" tells clients

	dir    string
	env    []string
	server *exec.Cmd
	stop   context.CancelFunc
	exited chan struct{}
}

// StartLocal builds ledge from the module in the working directory, and
// starts it on free loopback ports.
func StartLocal(ctx context.Context, region string) (*Local, error) {
	dir, err := os.MkdirTemp("", "ledge-bench-")
	if err != nil {
		return nil, err
	}
	key := aws.Credentials{AccessKeyID: rand.Text(), SecretAccessKey: rand.Text()}
	// The user's own LEDGE_ settings could name real drives.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "LEDGE_") })
	l := &Local{Target: Target{Region: region, Credentials: key}, dir: dir}
	l.env = slices.Concat(env, []string{
		"LEDGE_DATA=" + l.Data(), "LEDGE_ACCESS_KEY=" + key.AccessKeyID, "LEDGE_SECRET_KEY=" + key.SecretAccessKey,
	})

	if err = l.build(ctx); err == nil {
		err = l.Launch()
	}
	if err == nil {
		err = l.Await(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start ledge: %w", err), l.Close())
	}
	return l, nil
}

// Data returns the data folder, which holds the drives and the index.
func (l *Local) Data() string { return filepath.Join(l.dir, "data") }

// Process returns the process that was launched last.
func (l *Local) Process() Process { return Process(l.server.Process.Pid) }

// Restart stops the server and starts it again, on new ports.
func (l *Local) Restart(ctx context.Context) error {
	if err := l.Stop(); err != nil {
		return err
	}
	if err := l.Launch(); err != nil {
		return err
	}
	return l.Await(ctx)
}

// Stop shuts the server down gracefully, and keeps its folder.
func (l *Local) Stop() error {
	l.stop()
	<-l.exited
	if state := l.server.ProcessState; !state.Success() {
		return fmt.Errorf("ledge ended with %v:\n%s", state, l.log())
	}
	return nil
}

// Close stops the server and removes its folder.
func (l *Local) Close() (err error) {
	if l.server != nil {
		err = l.Stop()
	}
	return errors.Join(err, os.RemoveAll(l.dir))
}

func (l *Local) log() string {
	text, _ := os.ReadFile(l.logPath()) // made before the server started
	return string(text)
}

func (l *Local) binary() string  { return filepath.Join(l.dir, "ledge") }
func (l *Local) logPath() string { return filepath.Join(l.dir, "log") }

func (l *Local) build(ctx context.Context) error {
	build := exec.CommandContext(ctx, "go", "build", "-o", l.binary(), "github.com/ledgestore/ledge/cmd/ledge")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

// Launch starts a stopped server on new ports, and does not wait for it.
func (l *Local) Launch() error {
	log, err := os.Create(l.logPath())
	if err != nil {
		return err
	}
	defer log.Close()

	running, stop := context.WithCancel(context.Background())
	server := exec.CommandContext(running, l.binary(), "serve", "--listen", anyPort, "--admin-listen", anyPort, "--debug-listen", anyPort)
	server.Env, server.Stdout, server.Stderr = l.env, log, log
	// Its own group keeps Ctrl-C from stopping it before the buckets are removed.
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	server.WaitDelay = stopTimeout
	if err := server.Start(); err != nil {
		stop()
		return err
	}
	l.server, l.stop, l.exited = server, stop, make(chan struct{})
	go func() {
		_ = server.Wait() // an early exit shows as failed requests
		close(l.exited)
	}()
	return nil
}

// Await returns once the server is ready, with Target at its new address.
func (l *Local) Await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !strings.Contains(l.log(), "ledge is ready") {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("wait for it to be ready: %w", ctx.Err())
		case <-l.exited:
			return errors.New("it exited before it was ready")
		}
	}
	output, err := l.Run(ctx, "env", "--json")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(output, &l.Exports); err != nil {
		return fmt.Errorf("ledge env: %w", err)
	}
	l.Target, err = Parse(LocalName+"="+l.Exports["AWS_ENDPOINT_URL"], l.Region, l.Credentials)
	return err
}

// Run runs a command of the server's binary against it, and returns its output.
func (l *Local) Run(ctx context.Context, args ...string) ([]byte, error) {
	var complaint strings.Builder
	command := exec.CommandContext(ctx, l.binary(), args...)
	command.Env, command.Stderr = l.env, &complaint
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("ledge %s: %w\n%s", args[0], err, &complaint)
	}
	return output, nil
}

// Deploy writes files to a new folder, and deploys the path entry within it.
func (l *Local) Deploy(ctx context.Context, files map[string]string, entry string, flags ...string) error {
	dir, err := os.MkdirTemp(l.dir, "script-")
	if err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	_, err = l.Run(ctx, append([]string{"deploy", filepath.Join(dir, entry)}, flags...)...)
	return err
}
