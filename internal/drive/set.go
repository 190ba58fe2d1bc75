package drive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/vfs"
)

const (
	// MaxDrives bounds the drives of one store.
	MaxDrives = 64

	// maxDataShards bounds k. Every small write fills a row across all of a
	// segment's drives, and a repair reads k of them, so wider codes cost more
	// than the space that they save.
	maxDataShards = 8
)

// Set is the drives of one store.
type Set struct {
	fs       vfs.FS
	log      *slog.Logger
	dataDir  string
	dataLock io.Closer
	store    string
	parity   int
	patience time.Duration
	buffers  buffer.Pool

	drives  atomic.Pointer[[]*Drive]
	changes atomic.Uint64

	mu     sync.Mutex // orders changes of the roster
	roster roster

	stop   chan struct{}
	prober sync.WaitGroup
}

// Store returns the store's random id.
func (s *Set) Store() string { return s.store }

// Parity returns how many drives the store is built to lose.
func (s *Set) Parity() int { return s.parity }

// Drives returns every drive, online or not. The slice must not be changed.
func (s *Set) Drives() []*Drive { return *s.drives.Load() }

// Drive returns the drive with an id, or nil if it has left the store.
func (s *Set) Drive(id ID) *Drive {
	for _, d := range s.Drives() {
		if d.ID == id {
			return d
		}
	}
	return nil
}

// Changes counts the times that a drive has come, gone or begun to retire.
func (s *Set) Changes() uint64 { return s.changes.Load() }

// Geometry returns the data and parity shards of a segment written now.
func (s *Set) Geometry() (k, m int) {
	return max(0, min(len(s.usable())-s.parity, maxDataShards)), s.parity
}

// SharedDisk reports whether one volume holds more drives than can be lost.
func (s *Set) SharedDisk() bool {
	onVolume := map[uint64]int{}
	for _, d := range s.usable() {
		volume := d.Space().Volume
		if onVolume[volume]++; onVolume[volume] > max(1, s.parity) {
			return true
		}
	}
	return false
}

func (s *Set) usable() []*Drive {
	return slices.DeleteFunc(slices.Clone(s.Drives()), func(d *Drive) bool { return !d.Online() || d.Retiring() })
}

// Writable returns the drives that take new data, those with most room first.
// It fails with ErrReadOnly unless they can give a write its full parity, and
// are a majority, so that two halves of a store can never both move on.
func (s *Set) Writable() ([]*Drive, error) {
	usable, offline := s.usable(), s.offline()
	if !s.writableWithout(len(offline)) || len(usable) <= s.parity {
		return nil, fmt.Errorf("%w: %s", ErrReadOnly, s.describe(offline))
	}
	// Coarse, so that drives which fill evenly keep their order.
	const grain = 16 << 20
	free := make(map[*Drive]int64, len(usable))
	for _, d := range usable {
		free[d] = d.Space().Free / grain
	}
	slices.SortStableFunc(usable, func(a, b *Drive) int { return cmp.Compare(free[b], free[a]) })
	return usable, nil
}

func (s *Set) writableWithout(out int) bool {
	total := len(s.Drives())
	return out <= s.parity && total-out > s.parity && 2*out < total
}

// Need is what a new segment asks of its drives.
type Need struct {
	Avoid []ID
}

// Place chooses the drives for a new segment: as many as have room, up to the
// widest geometry.
func (s *Set) Place(need Need) ([]*Drive, error) {
	drives, err := s.Writable()
	if err != nil {
		return nil, err
	}
	var full error
	drives = slices.DeleteFunc(drives, func(d *Drive) bool {
		err := d.CheckRoom(0)
		full = cmp.Or(full, err)
		return err != nil || slices.Contains(need.Avoid, d.ID)
	})
	if len(drives) <= s.parity {
		return nil, cmp.Or(full, fmt.Errorf("%w: too many drives failed during the write", ErrReadOnly))
	}
	return drives[:min(len(drives), maxDataShards+s.parity)], nil
}

func (s *Set) offline() []*Drive {
	return slices.DeleteFunc(slices.Clone(s.Drives()), (*Drive).Online)
}

// describe names the offline drives and their faults, for a refusal.
func (s *Set) describe(offline []*Drive) string {
	faults := make([]string, len(offline))
	for i, d := range offline {
		faults[i] = fmt.Sprintf("%s (%v)", d.Path, d.Fault())
	}
	return fmt.Sprintf("%d of %d drives are offline with parity %d: %s",
		len(offline), len(s.Drives()), s.parity, strings.Join(faults, ", "))
}

// Close stops watching the drives and unlocks them.
func (s *Set) Close() error {
	close(s.stop)
	s.prober.Wait()
	for _, d := range s.Drives() {
		d.hold(nil)
	}
	return s.dataLock.Close()
}

// Keys returns the store keys, oldest first.
func (s *Set) Keys() []Key {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.roster.Keys)
}

// SaveKeys adds keys, or replaces bare ones by their wrapped form.
func (s *Set) SaveKeys(keys []Key) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.Writable(); err != nil {
		return err
	}
	return s.publish(s.roster.merged(roster{Keys: keys}))
}

// publish writes r to every online drive and to DATA. Enough drives must take
// it for it to outlive the loss of any Parity of them.
func (s *Set) publish(r roster) error {
	s.roster = r
	online := slices.DeleteFunc(slices.Clone(s.Drives()), func(d *Drive) bool { return !d.Online() })
	errs := Each(len(online), func(i int) error {
		d := online[i]
		return d.change(func() error { return furnish(s.fs, d.Path, d.ID, r) })
	})
	if failed := slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(online)-len(failed) <= s.parity {
		return fmt.Errorf("record the store's drives: %w", cmp.Or(errors.Join(failed...), ErrReadOnly))
	}
	r.Keys = nil
	return writeLabel(s.fs, s.dataDir, 0, r)
}
