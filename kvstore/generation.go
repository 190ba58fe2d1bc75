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

// use returns the current generation, which the caller must release.
func (e *embedded) use() (*generation, error) {
	for {
		g := e.live.Load()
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

// indexWalker is a cursor of a generation's index, which it keeps in use.
type indexWalker struct {
	*index.Cursor
	*generation
}

// cursor takes over one use of g.
func (g *generation) cursor(c *index.Cursor) *Cursor {
	both := &struct { // for one allocation
		outer Cursor
		inner indexWalker
	}{inner: indexWalker{c, g}}
	both.outer.walker = &both.inner
	return &both.outer
}

func (w *indexWalker) beside(prefix []byte) *Cursor {
	w.users.Add(1)
	return w.cursor(w.Beside(prefix))
}

func (w *indexWalker) Close() {
	w.Cursor.Close()
	w.release()
}
