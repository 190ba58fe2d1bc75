package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/kvstore"
)

const patrolInterval = 250 * time.Millisecond

// patrol records the lapse of other nodes' leases, which the feed then tells
// everybody. Each core node looks only as far round the ring of ids as the next
// live core node, so the database is asked about each lease once, not by all.
func (n *Node) patrol(ctx context.Context) {
	for pause.For(ctx, patrolInterval) {
		entries := n.members.Load().entries
		self := slices.IndexFunc(entries, func(e entry) bool { return e.id == n.id })
		for step := 1; step < len(entries); step++ {
			e := entries[(self+step)%len(entries)]
			// If the database cannot say, attend is reporting that already.
			if alive, err := n.alive(ctx, e); err != nil || alive && !e.Edge {
				break
			}
		}
	}
}

// alive asks whether a node has the lease that e names, and records it if not.
func (n *Node) alive(ctx context.Context, e entry) (bool, error) {
	if e.Token == "" {
		return false, nil
	}
	held, err := n.cfg.Meta.Held(ctx, e.lease(e.id))
	if held || err != nil {
		return held, err
	}
	marked, err := n.markDown(ctx, e.id, e.Token)
	if marked {
		n.cfg.Log.Warn("a node's lease has lapsed", "node", e.id, "address", e.Address)
	}
	return false, err
}

var errMovedOn = errors.New("the node has another lease")

// markDown records that the lease with token is lost, unless the record no longer names it.
func (n *Node) markDown(ctx context.Context, id, token string) (marked bool, err error) {
	err = n.amend(ctx, id, func(r *record, _ *kvstore.Txn) error {
		if r.Token != token || token == "" {
			return errMovedOn
		}
		r.Token = ""
		return nil
	})
	if errors.Is(err, errMovedOn) {
		return false, n.Refresh(ctx)
	}
	return err == nil, err
}
