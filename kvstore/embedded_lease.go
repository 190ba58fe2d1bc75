package kvstore

import (
	"context"
	"maps"
	"sync"
	"time"
)

// leases are not journalled. Every holder lives in this process, so a restart
// must void them all, and a renewal then costs no sync.
type leases struct {
	now     func() time.Time
	writing *sync.Mutex // the engine's
	mu      sync.Mutex
	grants  map[string]grant
}

type grant struct {
	token string
	until time.Time
}

func (l *leases) acquire(_ context.Context, lease Lease, term time.Duration) (bool, error) {
	l.writing.Lock() // the batch under way may have passed its check of the last lease
	defer l.writing.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.now()
	maps.DeleteFunc(l.grants, func(_ string, g grant) bool { return !now.Before(g.until) })
	if _, taken := l.grants[lease.Name]; taken {
		return false, nil
	}
	l.grants[lease.Name] = grant{lease.Token, now.Add(term)}
	return true, nil
}

func (l *leases) renew(_ context.Context, lease Lease, term time.Duration) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.current(lease) {
		return false, nil
	}
	l.grants[lease.Name] = grant{lease.Token, l.now().Add(term)}
	return true, nil
}

func (l *leases) release(_ context.Context, lease Lease) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current(lease) {
		delete(l.grants, lease.Name)
	}
	return nil
}

func (l *leases) held(_ context.Context, lease Lease) (bool, error) { //nolint:unparam // the other engine can fail
	return l.check(lease) == nil, nil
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
