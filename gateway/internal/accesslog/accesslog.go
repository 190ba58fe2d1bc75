// Package accesslog writes a line of JSON for each request. Lines are buffered
// and written in the background, so a slow or full disk delays no request.
package accesslog

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ledgestore/ledge/gateway/internal/edge"
)

// Stdout is the path that stands for standard output.
const Stdout = "-"

const (
	flushInterval  = 100 * time.Millisecond
	maxBufferBytes = 8 << 20 // past this, lines are dropped and counted
	closeWait      = 2 * time.Second
)

// Log is safe for concurrent use.
type Log struct {
	path    string
	log     *slog.Logger
	dropped atomic.Int64
	stop    chan struct{}
	stopped chan error

	mu     sync.Mutex
	buffer []byte

	// Only the writer uses these.
	file     *os.File
	spare    []byte
	torn     bool  // the file ends in part of a line
	reported int64 // of dropped
	warned   time.Time
}

// Open appends to the file at path, making it if need be.
func Open(path string, log *slog.Logger) (*Log, error) {
	l := &Log{path: path, log: log, stop: make(chan struct{}), stopped: make(chan error, 1)}
	var err error
	if l.file, err = appendTo(path); err != nil {
		return nil, fmt.Errorf("open the access log: %w", err)
	}
	go func() { l.stopped <- l.run() }()
	return l, nil
}

func appendTo(path string) (*os.File, error) {
	if path != Stdout {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	}
	// Go ends a process that writes to a broken pipe on descriptor 1, but not on a copy.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	descriptor, err := syscall.Dup(syscall.Stdout)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(descriptor)
	return os.NewFile(uintptr(descriptor), "standard output"), nil
}

// Add logs a request to an API.
func (l *Log) Add(api string, served edge.Served) {
	line := encode(api, served)
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.buffer)+len(line) > maxBufferBytes {
		l.dropped.Add(1)
		return
	}
	l.buffer = append(l.buffer, line...)
}

// Dropped returns how many lines were lost to a file that was too slow or failed.
func (l *Log) Dropped() int64 { return l.dropped.Load() }

// Close writes what is left, but does not wait for ever on a pipe that nobody reads.
func (l *Log) Close() error {
	close(l.stop)
	select {
	case err := <-l.stopped:
		return err
	case <-time.After(closeWait):
		return fmt.Errorf("close the access log: a write to %s has not returned", l.path)
	}
}

func (l *Log) run() error {
	tick := time.NewTicker(flushInterval)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			l.flush()
		case <-l.stop:
			l.flush()
			return l.file.Close()
		}
	}
}

func (l *Log) flush() {
	l.mu.Lock()
	lines := l.buffer
	l.buffer, l.spare = l.spare[:0], lines
	l.mu.Unlock()
	if len(lines) == 0 {
		return
	}
	l.followRotation()
	n, err := l.write(lines)
	dropped := l.dropped.Add(int64(bytes.Count(lines[n:], []byte("\n"))))
	if dropped > l.reported && time.Since(l.warned) > time.Minute {
		l.log.Warn("the access log is losing lines", "lines", dropped-l.reported, "error", err)
		l.reported, l.warned = dropped, time.Now()
	}
}

// write first ends a line that a full disk cut short, which would spoil the next.
func (l *Log) write(lines []byte) (int, error) {
	if l.torn {
		if _, err := l.file.WriteString("\n"); err != nil {
			return 0, err
		}
	}
	n, err := l.file.Write(lines)
	l.torn = n > 0 && lines[n-1] != '\n'
	return n, err
}

// followRotation starts a new file if the open one was moved or removed, so
// that rotating it takes no signal. If that fails, the old one stays in use.
func (l *Log) followRotation() {
	if l.path == Stdout {
		return
	}
	open, err := l.file.Stat()
	if named, nameErr := os.Stat(l.path); err == nil && nameErr == nil && os.SameFile(open, named) {
		return
	}
	if file, err := appendTo(l.path); err == nil {
		_ = l.file.Close() // each write to it was checked
		l.file, l.torn = file, false
	}
}
