package functions

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/nearcache"
	"github.com/ledgestore/ledge/kvstore"
)

// followDeploys retires the runners of versions that other nodes replace. Requests
// need not wait for it, since each finds the live version for itself, and a runner
// that it misses goes when it is idle.
func (s *Service) followDeploys(ctx context.Context, meta *kvstore.Store) (stop func()) {
	if s.cluster == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var retiring sync.WaitGroup
	unwatch := meta.Watch(keyspace.Script, func(key string) {
		retiring.Go(func() { s.retire(ctx, strings.TrimPrefix(key, keyspace.Script)) })
	})
	return func() {
		unwatch()
		cancel()
		retiring.Wait()
	}
}

// strict returns the context for a script's own calls. Unlike the search for the
// script, they may miss no write that was made since its request arrived.
func (s *Service) strict(ctx context.Context) context.Context {
	if s.cluster == nil {
		return ctx
	}
	return kvstore.AsOf(nearcache.Strict(ctx), time.Time{})
}
