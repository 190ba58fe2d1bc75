package kvstore

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"sync"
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

// leases are not journalled. Every holder lives in this process, so a restart
// must void them all, and a renewal then costs no sync.
type leases struct {
	now    func() time.Time
	mu     sync.Mutex
	grants map[string]grant
}

type grant struct {
	token string
	until time.Time
}

// IfHeld requires that lease is held. If not, the commit fails with ErrLeaseLost.
func (t *Txn) IfHeld(lease Lease) {
	t.size += len(lease.Name) + len(lease.Token) + stepOverheadBytes
	t.leases = append(t.leases, lease)
}

// Acquire takes the lease on name for term, or fails with ErrLeaseHeld. All
// that earlier holders committed can be read by the time that it returns.
func (s *Store) Acquire(_ context.Context, name string, term time.Duration) (Lease, error) {
	s.writing.Lock() // the batch under way may have passed its check of the last lease
	defer s.writing.Unlock()
	l := &s.leases
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.now()
	maps.DeleteFunc(l.grants, func(_ string, g grant) bool { return !now.Before(g.until) })
	if _, taken := l.grants[name]; taken {
		return Lease{}, ErrLeaseHeld
	}
	lease := Lease{Name: name, Token: rand.Text()}
	l.grants[name] = grant{lease.Token, now.Add(term)}
	return lease, nil
}

// Renew makes lease last for term from now, or fails with ErrLeaseLost.
func (s *Store) Renew(_ context.Context, lease Lease, term time.Duration) error {
	l := &s.leases
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.current(lease) {
		return ErrLeaseLost
	}
	l.grants[lease.Name] = grant{lease.Token, l.now().Add(term)}
	return nil
}

// Release gives lease up, if it is still held.
func (s *Store) Release(_ context.Context, lease Lease) error {
	l := &s.leases
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current(lease) {
		delete(l.grants, lease.Name)
	}
	return nil
}

// Held reports whether lease is held. Only a no can be relied on afterwards.
func (s *Store) Held(_ context.Context, lease Lease) (bool, error) {
	return s.leases.check(lease) == nil, nil
}

func (l *leases) check(all ...Lease) error {
	if len(all) == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, lease := range all {
		if !l.current(lease) {
			return ErrLeaseLost
		}
	}
	return nil
}

func (l *leases) current(lease Lease) bool {
	g, ok := l.grants[lease.Name]
	return ok && g.token == lease.Token && l.now().Before(g.until)
}
