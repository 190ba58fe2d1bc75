package host

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// errEvicted is the cause of an object's end when nothing was lost but its memory.
var errEvicted = errors.New("the object was evicted")

// rest notes that an object has nothing to do, unless a visit has crossed the news.
func (x *Exchange) rest(seen uint32) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if seen == x.visits.lastID && seen != 0 {
		x.visits.resting = true
	}
}

// unneeded reports whether nobody outside an object depends on its memory. The lock is held.
func (x *Exchange) unneeded() bool {
	return x.visits.awaited+len(x.streams) == 0 && x.calls.Load()+x.resident.paging.Load() == 0
}

// idle reports whether x is an object that can be evicted at no loss. The lock is held.
func (x *Exchange) idle() bool { return x.resident != nil && x.visits.resting && x.unneeded() }

// Answering reports whether an object owes an answer, a body or a commit.
func (x *Exchange) Answering() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return !x.ended && (x.visits.awaited+len(x.streams) > 0 || x.resident.paging.Load() > 0)
}

// Evict ends an object if that loses nothing but its memory, and reports whether it has ended.
func (x *Exchange) Evict() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.ended && x.idle() {
		x.evict()
	}
	return x.ended
}

func (x *Exchange) evict() {
	x.endLocked(errEvicted)
	x.runner.conn.Signal(wire.Abort, x.id, 0)
}

// age applies the limits on wall time to an object.
func (x *Exchange) age(now time.Time) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.perish(now)
	switch quiet := now.Sub(time.Unix(0, x.lastActive.Load())); {
	case x.ended:
	case x.unneeded() && (quiet > limits.ObjectLinger || x.visits.resting && quiet > limits.ObjectIdle):
		x.evict()
	case x.visits.awaited > 0 && x.calls.Load() == 0 && quiet > limits.Silence:
		x.endLocked(failed(fmt.Sprintf("the object neither answered nor did any I/O for %v", limits.Silence)))
		x.runner.conn.Signal(wire.Abort, x.id, 0)
	}
}

// Idle reports whether the runner has no work but idle objects, and since when.
func (r *Runner) Idle() (since time.Time, idle bool) {
	s := r.Status()
	if !s.Houses {
		return s.LastUsed, s.InFlight == 0
	}
	for _, x := range r.inFlight() {
		x.mu.Lock()
		idle = x.idle()
		x.mu.Unlock()
		if !idle {
			return since, false
		}
		if active := time.Unix(0, x.lastActive.Load()); active.After(s.LastUsed) {
			s.LastUsed = active
		}
	}
	return s.LastUsed, true
}

// Vacate evicts idle objects, the longest idle first, until at most keep exchanges are left.
func (r *Runner) Vacate(keep int) {
	if s := r.Status(); !s.Houses || s.InFlight <= keep {
		return
	}
	all := r.inFlight()
	active := make(map[*Exchange]int64, len(all))
	for _, x := range all {
		active[x] = x.lastActive.Load()
	}
	slices.SortFunc(all, func(a, b *Exchange) int { return cmp.Compare(active[a], active[b]) })
	for left := len(all); left > keep && len(all) > 0; all = all[1:] {
		x := all[0]
		if x.mu.Lock(); x.idle() {
			x.evict()
			left--
		}
		x.mu.Unlock()
	}
}
