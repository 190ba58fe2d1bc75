package drive

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"syscall"
	"time"

	"github.com/ledgestore/ledge/internal/vfs"
)

const (
	// defaultPatience is how long one drive may lag before it is left behind.
	defaultPatience = 5 * time.Second

	// When more drives lag than can be spared, the cause is a shared disk or
	// controller, and giving up helps nobody. Then the wait is this many times longer.
	sharedStallFactor = 12
)

// guard runs op on its own goroutine, so that the caller can leave if the drive
// hangs. A call that was left goes on using what op captured.
func guard[T any](d *Drive, op func() (T, error)) (T, error) {
	var zero T
	if d.hung.Load() > 0 {
		return zero, fmt.Errorf("drive %s: %w", d, errHung)
	}
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := op()
		done <- result{value, err}
	}()

	tick := time.NewTicker(d.set.patience / 2)
	defer tick.Stop()
	select {
	case r := <-done:
		return r.value, r.err
	case <-tick.C:
	}
	d.stalled.Add(1)
	defer d.stalled.Add(-1)
	for range 2*sharedStallFactor - 1 {
		select {
		case r := <-done:
			return r.value, r.err
		case <-tick.C:
		}
		if d.set.canSpareLaggards() {
			break
		}
	}

	d.hung.Add(1)
	d.fail(errHung)
	go func() {
		if late, ok := any((<-done).value).(io.Closer); ok {
			_ = late.Close() // nobody is left to use it
		}
		d.hung.Add(-1)
	}()
	return zero, fmt.Errorf("drive %s: %w", d, errHung)
}

// read guards a call that changes nothing. Its failure leaves the drive online:
// one bad sector says little about the rest.
func read[T any](d *Drive, op func() (T, error)) (T, error) {
	if !d.verified.Load() {
		var zero T
		return zero, fmt.Errorf("drive %s: %w", d, errAbsent)
	}
	if !d.Remote() {
		return guard(d, op)
	}
	if fault := d.Fault(); errors.Is(fault, vfs.ErrUnreachable) { // only probes wait for such a node
		var zero T
		return zero, fmt.Errorf("drive %s: %w", d, fault)
	}
	value, err := guard(d, op)
	if errors.Is(err, vfs.ErrUnreachable) {
		d.set.loseNode(d.Node, err)
	}
	return value, err
}

// write guards a call that changes the drive. Its failure takes the drive
// offline, unless the cause is a shortage that says nothing of its health.
func write[T any](d *Drive, op func() (T, error)) (T, error) {
	value, err := read(d, op)
	switch {
	case err == nil, errors.Is(err, ErrNoSpace):
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		err = fmt.Errorf("%w: %w", ErrNoSpace, err)
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
	default:
		d.fail(err)
	}
	return value, err
}

// change is write for a call with no result.
func (d *Drive) change(op func() error) error {
	_, err := write(d, func() (struct{}, error) { return struct{}{}, op() })
	return err
}

// canSpareLaggards reports whether the store could still write without every
// drive that is offline or slow.
func (s *Set) canSpareLaggards() bool {
	lags := func(d *Drive) bool { return !d.Online() || d.stalled.Load() > 0 }
	prompt := slices.DeleteFunc(slices.Clone(s.Drives()), lags)
	return s.quorate(len(s.Drives())-len(prompt)) && s.width(prompt) > s.parity
}
