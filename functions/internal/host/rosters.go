package host

import (
	"sync"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Rosters keeps the hibernatable WebSockets of all objects, awake or not. The
// zero value is ready for use.
type Rosters struct {
	mu  sync.Mutex
	all map[Address]*roster
}

// join returns an object's roster, which the caller must leave. Without create there may be none.
func (rs *Rosters) join(home *Residence, create bool) *roster {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r := rs.all[home.Address]
	if r == nil && !create {
		return nil
	}
	if r == nil {
		r = &roster{home: rs, address: home.Address, object: home.Self, events: make(chan struct{}, limits.RosterEvents), members: map[int64]*member{}}
		if rs.all == nil {
			rs.all = map[Address]*roster{}
		}
		rs.all[home.Address] = r
	}
	r.users++
	return r
}

func (rs *Rosters) find(at Address) *roster {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return rs.all[at]
}

// HasSockets reports whether an object has any.
func (rs *Rosters) HasSockets(at Address) bool {
	r := rs.find(at)
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.members) > 0
}

// Disband ends the sockets of an object that is no longer this node's.
func (rs *Rosters) Disband(at Address) {
	if r := rs.find(at); r != nil {
		r.restart("the Durable Object has moved")
	}
}
