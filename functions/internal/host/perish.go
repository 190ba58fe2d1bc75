package host

import (
	"slices"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// The end of a request closes the bodies that its script ignored. An object may
// never end, so those that it has not touched perish by age and by number.

// lendPerishable lends a body that an object may not ignore for ever.
func (x *Exchange) lendPerishable(h *handle) wire.Body {
	ref := x.lend(h)
	if x.resident != nil {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.neglect(ref.ID)
	}
	return ref
}

// lendForVisit lends a body that lasts at least as long as the visit being sent.
func (x *Exchange) lendForVisit(h *handle) wire.Body {
	ref := x.lend(h)
	x.mu.Lock()
	defer x.mu.Unlock()
	if v := x.visits.latest(); v != nil {
		v.body = ref.ID
	}
	return ref
}

// neglect lets a handle perish unless the script touches it. The lock is held.
func (x *Exchange) neglect(id uint32) {
	if h := x.handles[id]; h != nil && x.resident != nil && !h.touched {
		h.ignored = time.Now()
		x.resident.unread = append(x.resident.unread, id)
		x.perish(h.ignored)
	}
}

// perish drops the bodies that have been ignored for too long. The lock is held.
func (x *Exchange) perish(now time.Time) {
	r := x.resident
	ignored := func(id uint32) bool { return x.handles[id] != nil && !x.handles[id].touched }
	if len(r.unread) > 2*(limits.UnreadBodies+x.visits.awaited) {
		r.unread = slices.DeleteFunc(r.unread, func(id uint32) bool { return !ignored(id) })
		for len(r.unread) > limits.UnreadBodies+x.visits.awaited {
			x.dropOldest()
		}
	}
	for len(r.unread) > 0 && x.visits.awaited == 0 {
		switch id := r.unread[0]; {
		case !ignored(id):
			r.unread = r.unread[1:]
		case now.Sub(x.handles[id].ignored) > limits.UnreadBody:
			x.dropOldest()
		default:
			return
		}
	}
}

func (x *Exchange) dropOldest() {
	x.drop(x.resident.unread[0])
	x.resident.unread = x.resident.unread[1:]
}

// drop takes a handle back from the script. The lock is held.
func (x *Exchange) drop(id uint32) {
	if h := x.handles[id]; h != nil && !h.reading {
		delete(x.handles, id)
		go h.close() // which may need the lock
	}
}
