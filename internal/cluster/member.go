package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	memberPrefix    = keyspace.Cluster + "n" // + node id
	forgottenPrefix = keyspace.Cluster + "f" // + node id
)

// What changing the members can fail with.
var (
	ErrNoSuchNode = errors.New("no such node")
	ErrRefused    = errors.New("cannot change the nodes")
)

// Member is a node, as its record describes it.
type Member struct {
	ID       string
	Address  string
	Colo     string
	Edge     bool
	Draining bool
	Alive    bool // a lapse shows within a second
}

type record struct {
	Address  string `json:"address"`
	Colo     string `json:"colo,omitempty"`
	Edge     bool   `json:"edge,omitempty"`
	Draining bool   `json:"draining,omitempty"`
	Token    string `json:"lease,omitempty"` // emptied once the lease is known to be lost, or as it is given up
}

func (r record) member(id string) Member {
	return Member{ID: id, Address: r.Address, Colo: r.Colo, Edge: r.Edge, Draining: r.Draining, Alive: r.Token != ""}
}

func (r record) lease(id string) kvstore.Lease {
	return kvstore.Lease{Name: leaseName(id), Token: r.Token}
}

func leaseName(id string) string { return "node/" + id }

// amend changes a node's record, by compare-and-swap. A node with none gets a
// zero record, whose Address is empty.
func (n *Node) amend(ctx context.Context, id string, change func(*record, *kvstore.Txn) error) error {
	for {
		var r record
		revision, err := load(ctx, n.cfg.Meta, memberPrefix+id, &r)
		if err != nil && !errors.Is(err, kvstore.ErrNotFound) {
			return err
		}
		var txn kvstore.Txn
		txn.IfRevision(memberPrefix+id, revision)
		txn.Frees() // a full store must not keep its nodes out
		if err := change(&r, &txn); err != nil {
			return err
		}
		if r == (record{}) {
			txn.Delete(memberPrefix + id)
			err = n.cfg.Meta.Commit(ctx, &txn)
		} else {
			err = save(ctx, n.cfg.Meta, &txn, memberPrefix+id, r)
		}
		if err == nil {
			return n.Refresh(ctx)
		} else if !errors.Is(err, kvstore.ErrConflict) {
			return err
		}
	}
}

// Drain marks a node as leaving. Whoever keeps something on it then moves that away.
func (n *Node) Drain(ctx context.Context, id string) error {
	return n.amend(ctx, id, func(r *record, txn *kvstore.Txn) error {
		if r.Address == "" {
			return fmt.Errorf("%w: %s", ErrNoSuchNode, id)
		}
		r.Draining = true
		if r.Edge {
			return nil
		}
		others, err := n.readRoll(ctx)
		if err != nil {
			return err
		}
		for _, other := range others {
			if other.id != id && !other.Edge && !other.Draining {
				txn.IfRevision(memberPrefix+other.id, other.revision) // or two could each leave it to the other
				return nil
			}
		}
		return fmt.Errorf("%w: no other node could take the data of %s", ErrRefused, id)
	})
}

// Forget ends the membership of a node that has stopped. It cannot join again
// with the same data folder.
func (n *Node) Forget(ctx context.Context, id string) error {
	return n.amend(ctx, id, func(r *record, txn *kvstore.Txn) error {
		if r.Address == "" {
			return fmt.Errorf("%w: %s", ErrNoSuchNode, id)
		}
		if held, err := n.cfg.Meta.Held(ctx, r.lease(id)); err != nil {
			return err
		} else if held {
			return fmt.Errorf("%w: %s is running: drain it and stop it first", ErrRefused, id)
		}
		*r = record{}
		txn.Put(forgottenPrefix+id, nil)
		return nil
	})
}
