package monitor

import "github.com/ledgestore/ledge/internal/cluster"

// writeNodes needs no database, so a node that is cut off still says what it last knew.
func (m *Monitor) writeNodes(p *page) {
	if m.Cluster == nil {
		return
	}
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
