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

// followDeploys drops what this node holds for scripts that other nodes change.
// Requests need not wait for it, since each finds the live version for itself.
func (s *Service) followDeploys(ctx context.Context, meta *kvstore.Store) (stop func()) {
	if s.cluster == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var tidying sync.WaitGroup
	stopKeys := meta.Watch(keyspace.Script, func(key string) {
		tidying.Go(func() { s.tidyAfter(ctx, strings.TrimPrefix(key, keyspace.Script)) })
	})
	stopGaps := meta.WatchGaps(s.reach.cache.Clear) // and an old version's runners go once they are idle
	return func() {
		stopKeys()
		stopGaps()
		cancel()
		tidying.Wait()
	}
}

// tidyAfter keeps a new script from inheriting the cache of a deleted one. The feed
// may bring both changes at once, and then only the first version is left to see.
func (s *Service) tidyAfter(ctx context.Context, name string) {
	if live, err := s.catalog.Live(ctx, name); err != nil || live.Number == 1 {
		s.reach.cache.Forget(name)
	}
	s.retire(ctx, name)
}

// strict returns the context for a script's own calls. Unlike the search for the
// script, they may miss no write that was made since its request arrived.
func (s *Service) strict(ctx context.Context) context.Context {
	if s.cluster == nil {
		return ctx
	}
	return kvstore.AsOf(nearcache.Strict(ctx), time.Time{})
}
