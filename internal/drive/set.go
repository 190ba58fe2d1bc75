package drive

import (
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
