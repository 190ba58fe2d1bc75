package monitor

import (
	"context"
	"time"

	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/kvstore"
)

// The feed is polled many times in feedMaxAge, so a healthy node knows from
// memory however far away it is, and a stranger's probes cost the database nothing.
const (
	feedMaxAge   = 2 * time.Second
	feedPatience = 500 * time.Millisecond // within any prober's timeout
)

// CheckFeed fails, and soon, if this node has lost touch with a cluster's metadata.
func (m *Monitor) CheckFeed(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(kvstore.AsOf(ctx, time.Now().Add(-feedMaxAge)), feedPatience)
	defer cancel()
	return m.Meta.Sync(ctx)
}

// writeNodes needs no database, so a node that is cut off still says what it last knew.
func (m *Monitor) writeNodes(p *page, following bool) {
	if m.Cluster == nil {
		return
	}
	p.gauge("ledge_metadata_reachable", "1 if this node follows the database's change feed.").add(flag(following))
	members, self := m.Cluster.Members(), m.Cluster.Self().ID
	each := func(name, help string, holds func(cluster.Member) bool) {
		f := p.gauge(name, help)
		for _, n := range members {
			f.add(flag(holds(n)), "node", n.ID, "address", n.Address, "colo", n.Colo)
		}
	}
	each("ledge_node_up", "1 if the node holds its lease.", func(n cluster.Member) bool { return n.Alive })
	each("ledge_node_draining", "1 if the node is leaving the cluster.", func(n cluster.Member) bool { return n.Draining })
	each("ledge_node_edge", "1 if it is an edge node.", func(n cluster.Member) bool { return n.Edge })
	each("ledge_node_self", "1 for the node that gave these metrics.", func(n cluster.Member) bool { return n.ID == self })
}
