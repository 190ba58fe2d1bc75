package certs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

const (
	leasePrefix = "acme/"
	leaseTerm   = 2 * orderTimeout // outlasts the order that it guards, so needs no renewing
	lockPoll    = 100 * time.Millisecond
)

// locks are certmagic's named locks, as leases. They only save a second order:
// two holders at once would each get a good certificate.
type locks struct {
	meta *kvstore.Store
	held sync.Map // name to kvstore.Lease
}

func (l *locks) Lock(ctx context.Context, name string) error {
	for {
		lease, err := l.meta.Acquire(ctx, leasePrefix+name, leaseTerm)
		if err == nil {
			l.held.Store(name, lease)
		}
		if !errors.Is(err, kvstore.ErrLeaseHeld) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lockPoll):
		}
	}
}

func (l *locks) Unlock(ctx context.Context, name string) error {
	held, _ := l.held.LoadAndDelete(name)
	lease, ok := held.(kvstore.Lease)
	if !ok {
		return fmt.Errorf("unlock %s: not held", name)
	}
	return l.meta.Release(context.WithoutCancel(ctx), lease)
}
