package vault

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/backup/place"
	"github.com/ledgestore/ledge/internal/pause"
)

const (
	lockFolder = "locks"

	renewEvery = 20 * time.Second
	lockTerm   = 2 * time.Minute // for which its holder trusts a lock
	staleAfter = 3 * time.Minute // after which others do not; the difference is for their clocks
)

// Mode says what a Lock is for.
type Mode string

// A prune runs alone, since it would delete chunks that another run counts on.
// The others only add files or read them, and so may run together.
const (
	Backup  Mode = "backup"
	Restore Mode = "restore"
	Verify  Mode = "verify"
	Prune   Mode = "prune"
)

func (m Mode) writes() bool { return m == Backup || m == Prune }

// ErrLocked means that another run is using the place.
var ErrLocked = errors.New("in use")

// Lock is a file with a time in it, which its holder renews. Each run writes its
// own before it looks for others, so of two that conflict at least one gives way.
type Lock struct {
	place place.Place
	name  string
	stop  func()

	mu      sync.Mutex
	renewed time.Time
}

// Acquire takes a lock, or fails at once. A run that only reads goes ahead even
// if it cannot write its file, as on read-only media. It then keeps no prune out.
func Acquire(ctx context.Context, p place.Place, mode Mode) (*Lock, error) {
	l := &Lock{place: p, name: path.Join(lockFolder, string(mode)+"-"+rand.Text()), renewed: wallClock()}
	if err := l.renew(ctx); err != nil && mode.writes() {
		return nil, fmt.Errorf("write to %s: %w", p, err)
	}
	ctx, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { l.keep(ctx) })
	l.stop = func() {
		cancel()
		renewing.Wait()
	}
	if err := l.checkOthers(ctx, mode); err != nil {
		l.Release()
		return nil, err
	}
	return l, nil
}

// wallClock goes on while the machine sleeps, as the monotonic clock does not.
func wallClock() time.Time { return time.Now().UTC().Round(0) }

func (l *Lock) keep(ctx context.Context) {
	for l.Check() == nil && pause.For(ctx, renewEvery) {
		_ = l.renew(ctx) // Check tells if too many fail
	}
}

func (l *Lock) renew(ctx context.Context) error {
	now := wallClock()
	if err := l.place.Put(ctx, l.name, []byte(now.Format(time.RFC3339))); err != nil {
		return err
	}
	if err := l.Check(); err != nil { // once lapsed, always lapsed
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renewed = now
	return nil
}

// Check fails if the lock may have looked stale at any time.
func (l *Lock) Check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if wallClock().Sub(l.renewed) > lockTerm {
		return fmt.Errorf("the lock on %s was not renewed for %v: run the command again", l.place, lockTerm)
	}
	return nil
}

func (l *Lock) checkOthers(ctx context.Context, mode Mode) error {
	var names []string
	if err := l.place.List(ctx, lockFolder, func(name string, _ int64) { names = append(names, name) }); err != nil {
		return fmt.Errorf("list %s: %w", l.place, err)
	}
	for _, name := range names {
		kind, _, _ := strings.Cut(path.Base(name), "-")
		other := Mode(kind)
		if name == l.name || mode != Prune && other != Prune {
			continue
		}
		data, err := l.place.Get(ctx, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("read from %s: %w", l.place, err)
		}
		switch renewed, err := time.Parse(time.RFC3339, string(data)); {
		case err != nil: // released, or not yet written
		case wallClock().Sub(renewed) < staleAfter:
			return fmt.Errorf("%s is %w by a %s: try again once that ends, or %v after it was killed", l.place, ErrLocked, other, staleAfter)
		default:
			_ = l.place.Delete(ctx, name) // it is only litter
		}
	}
	return nil
}

// Release gives the lock up. One that cannot be deleted goes stale.
func (l *Lock) Release() {
	l.stop()
	ctx, cancel := context.WithTimeout(context.Background(), renewEvery)
	defer cancel()
	_ = l.place.Delete(ctx, l.name)
}
