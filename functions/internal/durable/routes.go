package durable

import (
	"maps"
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

const (
	maxRoutes = 65_536 // past which a call asks the store where its object is

	// heirTime is how long a node that has given an object up sends its callers to the
	// new node. It is shorter than any stay, so two nodes never point at each other.
	heirTime = 2 * time.Second

	_ = uint64(limits.MoveWindow - heirTime)
)

// routes is where objects are thought to be. A wrong guess costs a round trip.
// The zero value is ready for use.
type routes struct {
	mu    sync.Mutex
	known map[host.Address]route // where a call last found each
	heirs map[host.Address]route // where each is moving to from here
}

type route struct {
	node  string
	until time.Time
}

func (r route) current() string {
	if time.Now().Before(r.until) {
		return r.node
	}
	return ""
}

// learn keeps a route for as long as its object would stay awake, so that the next
// one to wake it is its first caller again.
func (r *routes) learn(at host.Address, node string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.known == nil {
		r.known = map[host.Address]route{}
	}
	if _, has := r.known[at]; has || len(r.known) < maxRoutes {
		r.known[at] = route{node, time.Now().Add(limits.ObjectIdle)}
	}
}

func (r *routes) recall(at host.Address) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known[at].current()
}

func (r *routes) forget(at host.Address) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.known, at)
}

func (r *routes) bequeath(at host.Address, node string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.heirs == nil {
		r.heirs = map[host.Address]route{}
	}
	r.heirs[at] = route{node, time.Now().Add(heirTime)}
}

func (r *routes) heir(at host.Address) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.heirs[at].current()
}

func (r *routes) expire(now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	expired := func(_ host.Address, r route) bool { return now.After(r.until) }
	maps.DeleteFunc(r.known, expired)
	maps.DeleteFunc(r.heirs, expired)
}
