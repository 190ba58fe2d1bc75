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

	startTimeout = 30 * time.Second
	stopTimeout  = 30 * time.Second
)

// Local is a ledge with default settings, in a temporary folder.
type Local struct {
	Target
	dir    string
	env    []string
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
	l := &Local{dir: dir, env: append(env,
		"LEDGE_DATA="+filepath.Join(dir, "data"), "LEDGE_ACCESS_KEY="+key.AccessKeyID, "LEDGE_SECRET_KEY="+key.SecretAccessKey)}

	if err = l.build(ctx); err == nil {
		err = l.serve()
	}
	var endpoint string
	if err == nil {
		endpoint, err = l.await(ctx)
	}
	if err == nil {
		l.Target, err = Parse(LocalName+"="+endpoint, region, key)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start ledge: %w", err), l.Close())
	}
	return l, nil
}

// Close stops the server and removes its folder.
func (l *Local) Close() error {
	if l.exited != nil {
		l.stop()
		<-l.exited
	}
	return os.RemoveAll(l.dir)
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

func (l *Local) serve() error {
	log, err := os.Create(l.logPath())
	if err != nil {
		return err
	}
	defer log.Close()

	running, stop := context.WithCancel(context.Background())
	server := exec.CommandContext(running, l.binary(), "serve", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0")
	server.Env, server.Stdout, server.Stderr = l.env, log, log
	// Its own group keeps Ctrl-C from stopping it before the buckets are removed.
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	server.WaitDelay = stopTimeout
	if err := server.Start(); err != nil {
		stop()
		return err
	}
	l.stop, l.exited = stop, make(chan struct{})
	go func() {
		_ = server.Wait() // an early exit shows as failed requests
		close(l.exited)
	}()
	return nil
}

// await returns the S3 address as soon as `ledge env` knows it.
func (l *Local) await(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		env := exec.CommandContext(ctx, l.binary(), "env", "--json")
		env.Env = l.env
		if output, err := env.Output(); err == nil {
			var exports map[string]string
			err := json.Unmarshal(output, &exports)
			return exports["AWS_ENDPOINT_URL"], err
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return "", fmt.Errorf("wait for its address: %w", ctx.Err())
		case <-l.exited:
			log, _ := os.ReadFile(l.logPath())
			return "", fmt.Errorf("it exited:\n%s", log)
		}
	}
}
