package pages

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

const (
	leasePrefix = "objects/" // + node

	// leaseTerm is how long the objects of a node that has died stay out of reach.
	leaseTerm     = 15 * time.Second
	renewInterval = leaseTerm / 5
)

// tenure is one lease of this node. All that was claimed under it ends with it.
type tenure struct {
	lease kvstore.Lease
	lost  chan struct{}
}

func nodeOf(lease kvstore.Lease) string { return strings.TrimPrefix(lease.Name, leasePrefix) }

// currentTenure returns the node's tenure, and begins one if there is none.
func (s *Store) currentTenure(ctx context.Context) (*tenure, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tenure == nil {
		lease, err := s.meta.Acquire(ctx, leasePrefix+s.node, leaseTerm)
		if err != nil {
			return nil, err
		}
		s.tenure = &tenure{lease: lease, lost: make(chan struct{})}
	}
	return s.tenure, nil
}

func (s *Store) endTenure(t *tenure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tenure == t {
		s.tenure = nil
		close(t.lost)
	}
}

// keepLease renews the lease until ctx ends, and then releases it.
func (s *Store) keepLease(ctx context.Context) {
	tick := time.NewTicker(renewInterval)
	defer tick.Stop()
	for closing := false; !closing; {
		select {
		case <-ctx.Done():
			closing = true
		case <-tick.C:
		}
		s.mu.Lock()
		t := s.tenure
		s.mu.Unlock()
		switch {
		case t == nil:
		case closing:
			_ = s.meta.Release(context.WithoutCancel(ctx), t.lease) // or else it runs out
			s.endTenure(t)
		case errors.Is(s.meta.Renew(ctx, t.lease, leaseTerm), kvstore.ErrLeaseLost):
			s.log.Warn("the lease on this node's Durable Objects ran out, so they start afresh")
			s.endTenure(t)
		}
	}
}
