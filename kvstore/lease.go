package kvstore

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"
)

// What taking or using a lease can fail with.
var (
	ErrLeaseHeld = errors.New("another holder has the lease")
	ErrLeaseLost = errors.New("the lease has run out or been released")
)

// Lease is the sole right to a name, until its term passes on the store's
// clock. It is plain data, so a record can say under which lease it was written.
//
// A holder cannot know that it still has its lease, so it asks with each
// commit, through IfHeld. A lease that is lost never comes back.
type Lease struct {
	Name  string
	Token string // of this grant, and never given out again
}

// IfHeld requires that lease is held. If not, the commit fails with ErrLeaseLost.
func (t *Txn) IfHeld(lease Lease) {
	t.size += len(lease.Name) + len(lease.Token) + stepOverheadBytes
	t.leases = append(t.leases, lease)
}

// Acquire takes the lease on name for term, or fails with ErrLeaseHeld. All
// that earlier holders committed can be read by the time that it returns.
func (s *Store) Acquire(ctx context.Context, name string, term time.Duration) (Lease, error) {
	lease := Lease{Name: name, Token: rand.Text()}
	granted, err := s.engine.acquire(ctx, lease, term)
	if err != nil {
		return Lease{}, err
	}
	if !granted {
		return Lease{}, ErrLeaseHeld
	}
	return lease, nil
}

// Renew makes lease last for term from now, or fails with ErrLeaseLost.
func (s *Store) Renew(ctx context.Context, lease Lease, term time.Duration) error {
	held, err := s.engine.renew(ctx, lease, term)
	if err == nil && !held {
		return ErrLeaseLost
	}
	return err
}

// Release gives lease up, if it is still held.
func (s *Store) Release(ctx context.Context, lease Lease) error { return s.engine.release(ctx, lease) }

// Held reports whether lease is held. Only a no can be relied on afterwards.
func (s *Store) Held(ctx context.Context, lease Lease) (bool, error) {
	return s.engine.held(ctx, lease)
}

type fencesKey struct{}

// Fenced returns a context under which every commit requires lease, as if by
// IfHeld, besides any that ctx requires.
func Fenced(ctx context.Context, lease Lease) context.Context {
	outer, _ := ctx.Value(fencesKey{}).([]Lease)
	return context.WithValue(ctx, fencesKey{}, append(slices.Clip(outer), lease))
}

// fence returns txn, or a copy that requires ctx's leases.
func fence(ctx context.Context, txn *Txn) *Txn {
	leases, _ := ctx.Value(fencesKey{}).([]Lease)
	if len(leases) == 0 {
		return txn
	}
	fenced := *txn
	fenced.leases = slices.Concat(txn.leases, leases)
	return &fenced
}
