package blob

import (
	"maps"
	"slices"
	"sync"
)

// tally counts the users of each segment.
type tally struct {
	mu    sync.Mutex
	users map[uint64]int
}

func (t *tally) add(segment uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.users == nil {
		t.users = map[uint64]int{}
	}
	t.users[segment]++
}

// done reports whether the last user has left.
func (t *tally) done(segment uint64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.users[segment]--; t.users[segment] > 0 {
		return false
	}
	delete(t.users, segment)
	return true
}

func (t *tally) busy(segment uint64) bool { return t.count(segment) > 0 }

func (t *tally) count(segment uint64) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.users[segment]
}

func (t *tally) segments() []uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Keys(t.users))
}

// worklist is a set of segments that want attention.
type worklist struct {
	mu       sync.Mutex
	segments map[uint64]struct{}
}

func (w *worklist) add(segment uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.segments == nil {
		w.segments = map[uint64]struct{}{}
	}
	w.segments[segment] = struct{}{}
}

// take empties the list, oldest segment first.
func (w *worklist) take() []uint64 {
	w.mu.Lock()
	taken := w.segments
	w.segments = nil
	w.mu.Unlock()
	return slices.Sorted(maps.Keys(taken))
}
