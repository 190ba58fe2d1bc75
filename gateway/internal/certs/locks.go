package certs

import (
	"context"
	"fmt"
	"sync"

	"github.com/ledgestore/ledge/internal/cluster/lock"
	"github.com/ledgestore/ledge/kvstore"
)

const lockPrefix = "acme/lock/"

// locks are certmagic's named locks. They only save a second order: two holders
// at once would each get a good certificate.
type locks struct {
	meta *kvstore.Store
	held sync.Map // name to the func that releases it
}

func (l *locks) Lock(ctx context.Context, name string) error {
	release, err := lock.Take(ctx, l.meta, lockPrefix+name)
	if err == nil {
		l.held.Store(name, release)
	}
	return err
}

func (l *locks) Unlock(_ context.Context, name string) error {
	held, _ := l.held.LoadAndDelete(name)
	release, ok := held.(func())
	if !ok {
		return fmt.Errorf("unlock %s: not held", name)
	}
	release()
	return nil
}
