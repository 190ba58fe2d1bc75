package domains

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// names holds every host that may have a record. Most requests are for one that
// has none, which no cache of records could tell them.
type names struct {
	meta  *kvstore.Store
	hosts sync.Map
	stops [2]func()

	gaps, scanned atomic.Uint64 // in the feed, and how many of them a scan has made up for
	scanning      sync.Mutex
}

func watchNames(meta *kvstore.Store) *names {
	n := &names{meta: meta}
	n.gaps.Store(1) // all that came before
	n.stops = [...]func(){meta.Watch(keyspace.Domain, n.note), meta.WatchGaps(func() { n.gaps.Add(1) })}
	return n
}

func (n *names) close() {
	for _, stop := range n.stops {
		stop()
	}
}

func (n *names) note(key string) { n.hosts.Store(strings.TrimPrefix(key, keyspace.Domain), nil) }

func (n *names) has(ctx context.Context, host string) (bool, error) {
	if err := n.catchUp(ctx); err != nil {
		return false, err
	}
	_, ok := n.hosts.Load(host)
	return ok, nil
}

func (n *names) catchUp(ctx context.Context) error {
	if err := n.meta.Sync(ctx); err != nil || n.scanned.Load() == n.gaps.Load() {
		return err
	}
	n.scanning.Lock()
	defer n.scanning.Unlock()
	gaps := n.gaps.Load()
	if n.scanned.Load() == gaps {
		return nil
	}
	err := n.meta.Each(ctx, keyspace.Domain, func(e kvstore.Entry) error {
		n.note(e.Key)
		return nil
	})
	if err == nil {
		n.scanned.Store(gaps)
	}
	return err
}
