package edge

import (
	"errors"
	"os"
	"sync"
	"time"
)

// deadline limits a socket's reads, or its writes. A request moves it several
// times and hardly ever meets it, so the runtime's timer is set only if it would
// otherwise fire late. Whoever it wakes early asks postponed, and tries again.
type deadline struct {
	set func(time.Time) error

	mu            sync.Mutex
	wanted, armed time.Time // zero for never
}

func (d *deadline) move(to time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.wanted = to
	if to.IsZero() || !d.armed.IsZero() && !to.Before(d.armed) {
		return nil
	}
	d.armed = to
	return d.set(to)
}

// postponed reports whether err is a timeout that has since been put off.
func (d *deadline) postponed(err error) bool {
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.armed.Equal(d.wanted) {
		return false
	}
	d.armed = d.wanted
	return d.set(d.armed) == nil
}
