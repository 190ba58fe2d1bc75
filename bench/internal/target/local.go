package target

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// LocalName is the name of the target that StartLocal starts.
	LocalName = "ledge"

	anyPort = "127.0.0.1:0"
)

// Local is a ledge with default settings.
type Local struct {
	Target
	Exports map[string]string // what "ledge env" tells clients

	binary string
	env    []string
	flags  []string // of serve
}

// StartLocal starts a new ledge on free loopback ports.
func StartLocal(ctx context.Context, region string) (*Local, error) {
	server, err := NewDaemon()
	if err != nil {
		return nil, err
	}
	key := randomKey()
	// The user's own LEDGE_ settings could name real drives.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "LEDGE_") })
	l := &Local{Target: Target{Name: LocalName, Region: region, Credentials: key, Daemon: server}, binary: server.Path("ledge")}
	l.env = slices.Concat(env, []string{
		"LEDGE_DATA=" + l.Data(), "LEDGE_ACCESS_KEY=" + key.AccessKeyID, "LEDGE_SECRET_KEY=" + key.SecretAccessKey,
	})

	if err = l.obtain(ctx); err == nil {
		err = l.Launch()
	}
	if err == nil {
		err = l.Await(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start ledge: %w", err), server.Close())
	}
	return l, nil
}

// BinaryVariable names a ledge to measure in place of a new build.
const BinaryVariable = "BENCH_LEDGE_BINARY"

// Build builds ledge from the module in the working directory.
func Build(ctx context.Context, path string) error {
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", path, "github.com/ledgestore/ledge/cmd/ledge").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

func (l *Local) obtain(ctx context.Context) error {
	if given := os.Getenv(BinaryVariable); given != "" {
		l.binary = given
	} else if err := Build(ctx, l.binary); err != nil {
		return err
	}
	version, err := l.Run(ctx, "version")
	l.Version = firstLine(version)
	return err
}

// Launch starts a stopped server, on the S3 port that it had, and does not wait for it.
func (l *Local) Launch() error {
	listen := anyPort
	if l.URL != nil {
		listen = l.URL.Host
	}
	serve := []string{"serve", "--listen", listen, "--admin-listen", anyPort, "--debug-listen", anyPort}
	return l.Start(l.env, l.binary, append(serve, l.flags...)...)
}

// Await returns once the server is ready.
func (l *Local) Await(ctx context.Context) error {
	if err := l.Until(ctx, func() error { return l.said("ledge is ready") }); err != nil {
		return err
	}
	output, err := l.Run(ctx, "env", "--json")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(output, &l.Exports); err != nil {
		return fmt.Errorf("ledge env: %w", err)
	}
	l.URL, err = url.Parse(l.Exports["AWS_ENDPOINT_URL"])
	return err
}

// Stop shuts the server down gracefully, and keeps its folder.
func (l *Local) Stop() error {
	l.halt()
	if state := l.cmd.ProcessState; !state.Success() {
		return fmt.Errorf("ledge ended with %v:\n%s", state, l.log())
	}
	return nil
}

// Restart stops the server, removes folders from its data, and starts it again.
func (l *Local) Restart(ctx context.Context, lose ...string) error {
	err := l.Stop()
	for _, folder := range lose {
		err = errors.Join(err, os.RemoveAll(filepath.Join(l.Data(), folder)))
	}
	if err == nil {
		err = l.Launch()
	}
	if err != nil {
		return err
	}
	return l.Await(ctx)
}

// Close stops the server, which must take that well, and removes its folder.
func (l *Local) Close() error { return errors.Join(l.Stop(), l.Daemon.Close()) }

// Run runs a command of the server's binary against it, and returns its output.
func (l *Local) Run(ctx context.Context, args ...string) ([]byte, error) {
	return output(ctx, l.env, l.binary, args...)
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

func output(ctx context.Context, env []string, name string, args ...string) ([]byte, error) {
	var complaint strings.Builder
	command := exec.CommandContext(ctx, name, args...)
	command.Env, command.Stderr = env, &complaint
	text, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", filepath.Base(name), args[0], err, &complaint)
	}
	return text, nil
}

func firstLine(text []byte) string {
	line, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimSpace(line)
}
