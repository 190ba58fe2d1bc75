package pages

import (
	"context"
	"crypto/rand"
	"errors"
	"path"
	"strings"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

const (
	leasePrefix = "objects/" // + node + "/" + a nonce, so that a new tenure never waits for the last

	// A shared store's term is how long the objects of a dead node stay out of reach.
	// Nobody waits for that of a single node, which may as well ride out a stall.
	sharedTerm      = 5 * time.Second
	soleTerm        = 15 * time.Second
	renewalsPerTerm = 5
)

// tenure is one lease of this node. All that was claimed under it ends with it.
type tenure struct {
	lease kvstore.Lease
	until time.Time // no later than its end on the store's clock; keepLease's alone
	lost  chan struct{}
}

func nodeOf(lease kvstore.Lease) string { return path.Dir(strings.TrimPrefix(lease.Name, leasePrefix)) }

func (s *Store) term() time.Duration {
	if s.meta.Shared() {
		return sharedTerm
	}
	return soleTerm
}

// currentTenure returns the node's tenure, and begins one if there is none.
func (s *Store) currentTenure(ctx context.Context) (*tenure, error) {
	if t := s.tenure.Load(); t != nil {
		return t, nil
	}
	select {
	case s.acquiring <- struct{}{}:
		defer func() { <-s.acquiring }()
	case <-time.After(s.term()): // rather than queue behind each attempt that an outage fails
		return nil, kvstore.ErrUnavailable
	}
	if t := s.tenure.Load(); t != nil {
		return t, nil
	}
	until := time.Now().Add(s.term())
	lease, err := s.meta.Acquire(ctx, leasePrefix+s.node+"/"+rand.Text(), s.term())
	if err != nil {
		return nil, err
	}
	t := &tenure{lease: lease, until: until, lost: make(chan struct{})}
	s.tenure.Store(t)
	return t, nil
}

func (s *Store) endTenure(t *tenure) {
	if s.tenure.CompareAndSwap(t, nil) {
		close(t.lost)
	}
}

// resign gives up every database that this node still owns.
func (s *Store) resign(ctx context.Context) {
	if t := s.tenure.Load(); t != nil {
		s.endTenure(t)
		_ = s.meta.Release(ctx, t.lease) // or else it runs out
	}
}

// keepLease renews the lease until ctx ends, and then releases it.
func (s *Store) keepLease(ctx context.Context) {
	tick := time.NewTicker(s.term() / renewalsPerTerm)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			s.resign(context.WithoutCancel(ctx))
			return
		case <-tick.C:
		}
		if t := s.tenure.Load(); t != nil && !s.renew(ctx, t) && s.tenure.Load() == t {
			s.log.Warn("the lease on this node's Durable Objects ran out, so they start afresh")
			s.endTenure(t)
		}
	}
}

// renew reports whether the lease still holds. A node that cannot reach the store
// must take it as lost once its term has passed.
func (s *Store) renew(ctx context.Context, t *tenure) bool {
	ctx, cancel := context.WithDeadline(ctx, t.until)
	defer cancel()
	began := time.Now()
	err := s.meta.Renew(ctx, t.lease, s.term())
	if err == nil {
		t.until = began.Add(s.term())
	}
	return !errors.Is(err, kvstore.ErrLeaseLost) && time.Now().Before(t.until)
}
