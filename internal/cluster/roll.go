package cluster

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

// roll is the members at one moment, in order of id.
type roll struct {
	entries  []entry
	members  []Member
	replaced chan struct{}
}

type entry struct {
	record
	id       string
	revision kvstore.Revision
}

// own returns this node's entry, which is zero if it has none.
func (n *Node) own() entry {
	for _, e := range n.members.Load().entries {
		if e.id == n.id {
			return e
		}
	}
	return entry{}
}

// Self returns this node, or the zero Member on a single machine.
func (n *Node) Self() Member {
	if n == nil {
		return Member{}
	}
	if self, ok := n.Member(n.id); ok {
		return self
	}
	return Member{ID: n.id, Address: n.cfg.Address, Colo: n.cfg.Colo, Edge: n.cfg.Edge}
}

// Members returns every node in order of id, as the feed last showed them. The
// slice must not be changed.
func (n *Node) Members() []Member {
	if n == nil {
		return nil
	}
	return n.members.Load().members
}

// Member returns one of Members.
func (n *Node) Member(id string) (Member, bool) {
	members := n.Members()
	i, ok := slices.BinarySearchFunc(members, id, func(m Member, id string) int { return strings.Compare(m.ID, id) })
	if !ok {
		return Member{}, false
	}
	return members[i], true
}

// Changed returns a channel that is closed when Members next changes. To miss
// nothing, call it before Members.
func (n *Node) Changed() <-chan struct{} {
	if n == nil {
		return nil
	}
	return n.members.Load().replaced
}

// Refresh makes Members show all that was committed before the call.
func (n *Node) Refresh(ctx context.Context) error {
	if n == nil {
		return nil
	}
	if err := n.loading.Acquire(ctx, 1); err != nil {
		return err
	}
	defer n.loading.Release(1)
	entries, err := n.readRoll(ctx)
	old := n.members.Load()
	if err != nil || slices.Equal(entries, old.entries) {
		return err
	}
	next := &roll{entries: entries, replaced: make(chan struct{})}
	for _, e := range entries {
		next.members = append(next.members, e.member(e.id))
	}
	n.members.Store(next)
	close(old.replaced)
	return nil
}

func (n *Node) readRoll(ctx context.Context) (entries []entry, err error) {
	err = n.cfg.Meta.Each(ctx, memberPrefix, func(stored kvstore.Entry) error {
		entries = append(entries, entry{id: stored.Key[len(memberPrefix):], revision: stored.Revision})
		return decode(stored, &entries[len(entries)-1].record)
	})
	return entries, err
}

// follow keeps Members up to date.
func (n *Node) follow(ctx context.Context) {
	changed := make(chan struct{}, 1)
	nudge := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	defer n.cfg.Meta.Watch(memberPrefix, func(string) { nudge() })()
	defer n.cfg.Meta.WatchGaps(nudge)()
	for {
		var retry <-chan time.Time
		if n.Refresh(ctx) != nil {
			retry = time.After(patrolInterval)
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-retry:
		}
	}
}
