package kvstore

import (
	"errors"
	"sync/atomic"

	"github.com/ledgestore/ledge/kvstore/internal/index"
)

// generation is one index and a count of its users. A rebuild puts a new one in
// its place, and the old one is closed when its last reader has left.
type generation struct {
	index *index.Index
	users atomic.Int64 // the store itself is one, while this is its live index
	idle  chan struct{}
	fault atomic.Pointer[error] // why the index is no longer believed

	restRounds    int    // of upkeep, before a purge is tried again
	deletedBefore uint64 // the index's count at the last round of upkeep
}

func newGeneration(x *index.Index) *generation {
	g := &generation{index: x, idle: make(chan struct{})}
	g.users.Store(1)
	return g
}

// acquire returns the current generation, which the caller must release.
func (s *Store) acquire() (*generation, error) {
	for {
		g := s.live.Load()
		if g == nil {
			return nil, ErrClosed
		}
		if fault := g.fault.Load(); fault != nil {
			return nil, *fault
		}
		if n := g.users.Load(); n > 0 && g.users.CompareAndSwap(n, n+1) {
			return g, nil
		}
	}
}

func (g *generation) release() {
	if g.users.Add(-1) == 0 {
		close(g.idle)
	}
}

// vet passes err on. If it shows damage, the index is refused until rebuilt.
func (g *generation) vet(err error) error {
	if err != nil && errors.Is(err, ErrCorrupt) {
		fault := err // so that only this path allocates
		g.fault.CompareAndSwap(nil, &fault)
	}
	return err
}
