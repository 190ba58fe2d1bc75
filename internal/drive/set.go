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
	// MaxDrives bounds the drives of one machine, and the shards of a segment.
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

	node    string // this one's id, in a cluster
	edge    bool
	cluster Cluster // nil on a single machine
	hangUp  func()  // stops serving the other nodes
	known   atomic.Pointer[directory]

	drives   atomic.Pointer[[]*Drive]
	changes  atomic.Uint64
	setAside atomic.Int64

	mu     sync.Mutex // orders changes of the roster
	roster roster     // of this machine's drives
	behind bool       // a label lacks part of the roster, for want of space

	stop   chan struct{}
	prober sync.WaitGroup
}

// Store returns the store's random id.
func (s *Set) Store() string { return s.store }

// Parity returns how many drives the store is built to lose.
func (s *Set) Parity() int { return s.parity }

// Drives returns every drive, online or not. The slice must not be changed.
func (s *Set) Drives() []*Drive { return *s.drives.Load() }

// Own returns the drives on this machine.
func (s *Set) Own() []*Drive { return slices.DeleteFunc(slices.Clone(s.Drives()), (*Drive).Remote) }

// Drive returns the drive with an id, or nil if it has left the store.
func (s *Set) Drive(id ID) *Drive {
	if s.cluster != nil {
		return s.lookUp(id)
	}
	return withID(s.Drives(), id)
}

func withID(drives []*Drive, id ID) *Drive {
	for _, d := range drives {
		if d.ID == id {
			return d
		}
	}
	return nil
}

func without(drives []*Drive, d *Drive) []*Drive {
	return slices.DeleteFunc(slices.Clone(drives), func(other *Drive) bool { return other == d })
}

// Changes counts the times that a drive has come, gone or begun to retire.
func (s *Set) Changes() uint64 { return s.changes.Load() }

// Geometry returns the data and parity shards of a segment written now.
func (s *Set) Geometry() (k, m int) {
	return max(0, min(s.width(s.usable())-s.parity, maxDataShards)), s.parity
}

// SharedDisk reports whether one volume holds more drives than can be lost.
func (s *Set) SharedDisk() bool {
	if s.NodeSafe() {
		return false
	}
	onVolume := map[uint64]int{}
	for _, d := range slices.DeleteFunc(s.usable(), (*Drive).Remote) {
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

func (s *Set) offline() []*Drive {
	return slices.DeleteFunc(slices.Clone(s.Drives()), (*Drive).Online)
}

// describe names the offline drives and their faults, for a refusal.
func (s *Set) describe(offline []*Drive) string {
	if len(offline) == 0 {
		return fmt.Sprintf("parity %d needs %d drives, and the store has %d; add a drive or a node", s.parity, s.parity+1, len(s.usable()))
	}
	faults := make([]string, min(len(offline), MaxDrives))
	for i, d := range offline[:len(faults)] {
		faults[i] = fmt.Sprintf("%s (%v)", d, d.Fault())
	}
	return fmt.Sprintf("%d of %d drives are offline with parity %d: %s",
		len(offline), len(s.Drives()), s.parity, strings.Join(faults, ", "))
}

// Close stops watching the drives and unlocks them.
func (s *Set) Close() error {
	if s.hangUp != nil {
		s.hangUp()
	}
	close(s.stop)
	s.prober.Wait()
	for _, d := range s.Own() {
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
	return s.publish(s.roster.merged(roster{Keys: keys, Restoring: s.roster.Restoring}))
}

// publish writes r to every online drive and to DATA. Enough drives must take
// it for it to outlive the loss of any Parity of them, unless a cluster's
// records see to that.
func (s *Set) publish(r roster) error { return s.publishTo(s.Drives(), r) }

func (s *Set) publishOrWarn(r roster) {
	if err := s.publish(r); err != nil {
		s.log.Warn("could not bring the drives' labels up to date", "cause", err)
	}
}

func (s *Set) publishTo(drives []*Drive, r roster) error {
	s.roster = r
	online := slices.DeleteFunc(slices.Clone(drives), func(d *Drive) bool { return d.Remote() || !d.Online() })
	errs := Each(len(online), func(i int) error {
		d := online[i]
		return d.change(func() error { return furnish(s.fs, d.Path, d.ID, r) })
	})
	s.behind = errors.Is(errors.Join(errs...), ErrNoSpace)
	if failed := slices.DeleteFunc(errs, func(err error) bool { return err == nil }); !r.Clustered && len(online)-len(failed) <= s.parity {
		return fmt.Errorf("record the store's drives: %w", cmp.Or(errors.Join(failed...), ErrReadOnly))
	}
	r.Keys = nil
	return writeLabel(s.fs, s.dataDir, 0, r)
}
