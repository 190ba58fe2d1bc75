package gateway

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/clusterdrives"
	"github.com/ledgestore/ledge/internal/nearcache"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
)

// openShared opens the metadata, the store key and the drives of a cluster, and
// makes this server one of its nodes. The drives come last, so that a node which
// does not belong formats nothing.
func (s *stack) openShared(ctx context.Context, c Config) (err error) {
	var joined atomic.Pointer[cluster.Node] // until then, an edge node commits for itself
	database := kvstore.PostgresConfig{URL: c.Metadata, Log: c.Log, Unfit: func() bool { return joined.Load().Stranded() }}
	if c.Edge {
		database.Relay = func(ctx context.Context, txn []byte) ([]byte, error) { return joined.Load().Relay(ctx, txn) }
	}
	if s.meta, err = kvstore.OpenPostgres(ctx, database); err != nil {
		return fmt.Errorf("open the metadata: %w", err)
	}
	s.closers = append(s.closers, s.meta.Close)

	if c.Edge {
		s.near = nearcache.New(s.meta, c.EdgeCache)
		s.onClose(s.near.Close)
	} else if err := convert(ctx, c, s.meta); err != nil {
		return err
	}

	drives := c.driveConfig()
	drives.Edge = c.Edge
	store, err := clusterdrives.Identify(ctx, s.meta, drives, c.MasterKey)
	if err != nil {
		return err
	}
	s.secrets = store.Secrets

	s.node, err = cluster.Join(ctx, cluster.Config{
		Meta: s.meta, DataDir: c.DataDir, Listener: s.peers, Address: c.ClusterAdvertise,
		Secret: c.ClusterSecret, Store: store.Store, Colo: c.Colo, Edge: c.Edge, Log: c.Log,
	})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, s.node.Close)
	joined.Store(s.node)

	if s.drives, err = clusterdrives.Open(clusterdrives.Config{Drives: drives, Store: store, Meta: s.meta, Node: s.node}); err != nil {
		return fmt.Errorf("open the drives: %w", err)
	}
	s.closers = append(s.closers, s.drives.Close)
	return nil
}

// asOfArrival lets all of a request's cached reads share one look at the feed.
// They still see whatever was acknowledged before the request was sent.
type asOfArrival struct{ edge.Handler }

func (h asOfArrival) Begin(ctx context.Context, r *web.Request) (edge.Exchange, *web.Response) {
	arrived := time.Now()
	return beginUnder(ctx, func(ctx context.Context) context.Context { return kvstore.AsOf(ctx, arrived) }, h.Handler, r)
}
