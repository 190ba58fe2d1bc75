package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	leaseTerm     = 5 * time.Second
	renewInterval = time.Second
)

var errForgotten = errors.New("this node was removed from the cluster: to join again, start it with an empty --data and empty drives")

// arrive makes the node alive, in place of whatever last ran under its id.
func (n *Node) arrive(ctx context.Context) error {
	if err := n.Refresh(ctx); err != nil {
		return err
	}
	last := n.own()
	if last.id != "" && last.Edge != n.cfg.Edge {
		return fmt.Errorf("node %s joined with --edge=%t, which cannot change: give this one an empty --data", n.id, last.Edge)
	}
	// This process has the address now, so the one that had it is gone.
	if last.Address == n.cfg.Address {
		if err := n.cfg.Meta.Release(ctx, last.lease(n.id)); err != nil {
			return err
		}
	}
	for deadline := time.Now().Add(leaseTerm + renewInterval); ; {
		late := time.Now().After(deadline)
		err := n.renew(ctx)
		held := errors.Is(err, kvstore.ErrLeaseHeld)
		switch {
		case held && late:
			return fmt.Errorf("node %s is running at %s: %s must not be a copy of its data folder", n.id, last.Address, n.cfg.DataDir)
		case late || !held && !errors.Is(err, kvstore.ErrLeaseLost):
			return err
		case !pause.For(ctx, patrolInterval):
			return ctx.Err()
		}
	}
}

// renew extends the node's lease or takes a new one, and sees that its record names it.
func (n *Node) renew(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, leaseTerm)
	defer cancel()
	if err = kvstore.ErrLeaseLost; n.lease.Token != "" {
		err = n.cfg.Meta.Renew(ctx, n.lease, leaseTerm)
	}
	if errors.Is(err, kvstore.ErrLeaseLost) {
		n.lease, err = n.cfg.Meta.Acquire(ctx, leaseName(n.id), leaseTerm)
	}
	if err != nil || n.own().Token == n.lease.Token {
		return err
	}
	return n.amend(ctx, n.id, func(r *record, txn *kvstore.Txn) error {
		if _, err := n.cfg.Meta.Get(ctx, forgottenPrefix+n.id); err == nil {
			return errForgotten
		} else if !errors.Is(err, kvstore.ErrNotFound) {
			return err
		}
		txn.IfHeld(n.lease)
		*r = record{Address: n.cfg.Address, Colo: n.cfg.Colo, Edge: n.cfg.Edge, Draining: r.Draining, Token: n.lease.Token}
		return nil
	})
}

// attend keeps the node alive unless it is stranded, and brings it back after its lease has lapsed.
func (n *Node) attend(ctx context.Context) {
	troubled := false
	for rest := renewInterval; pause.For(ctx, rest); {
		if n.Stranded() {
			if n.Self().Alive {
				_ = n.depart(ctx) // or else the lease runs out
			}
			rest, troubled = patrolInterval, true
			continue
		}
		err := n.renew(ctx)
		switch {
		case errors.Is(err, errForgotten):
			n.cfg.Log.Error(err.Error())
			return
		case err != nil && !troubled && ctx.Err() == nil:
			n.cfg.Log.Warn("this node cannot renew its lease", "error", err)
		case err == nil && troubled:
			n.cfg.Log.Info("this node holds its lease again")
		}
		if rest, troubled = renewInterval, err != nil; troubled {
			rest = patrolInterval
		}
	}
}

// depart changes the record first, or a patrol would report that the lease had lapsed.
func (n *Node) depart(ctx context.Context) error {
	_, err := n.markDown(ctx, n.id, n.lease.Token)
	return errors.Join(err, n.cfg.Meta.Release(ctx, n.lease))
}
