package admin

import (
	"context"
	"net/http"
	"slices"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/cluster"
)

func (a *API) nodeRoutes() []route {
	return []route{
		{http.MethodGet, "/nodes", rootOnly, a.listNodes},
		{http.MethodPost, "/nodes/*/drain", rootOnly, a.drainNode},
		{http.MethodDelete, "/nodes/*", rootOnly, a.forgetNode},
	}
}

func (a *API) listNodes(ctx context.Context, _ call) (any, error) {
	status, err := a.currentStatus(ctx)
	return append([]adminapi.Node{}, status.Nodes...), err
}

// drainNode retires the drives first, as that is the step which may be refused.
func (a *API) drainNode(ctx context.Context, c call) (any, error) {
	node, err := a.findNode(ctx, c.names[0])
	if err != nil {
		return nil, err
	}
	if err := a.Drives.RetireNode(node.ID); err != nil {
		return nil, err
	}
	if err := a.Cluster.Drain(ctx, node.ID); err != nil {
		return nil, err
	}
	return a.findNode(ctx, node.ID)
}

func (a *API) forgetNode(ctx context.Context, c call) (any, error) {
	node, err := a.findNode(ctx, c.names[0])
	if err != nil {
		return nil, err
	}
	if node.Drives > 0 {
		return nil, refuse(http.StatusConflict, "node %s still has drives: drain it first, which works even if it is down", node.ID)
	}
	return node, a.Cluster.Forget(ctx, node.ID)
}

// findNode returns the node with an id or an address.
func (a *API) findNode(ctx context.Context, name string) (adminapi.Node, error) {
	if a.Cluster == nil {
		return adminapi.Node{}, refuse(http.StatusConflict, "this server is not in a cluster")
	}
	status, err := a.currentStatus(ctx)
	if err != nil {
		return adminapi.Node{}, err
	}
	switch named := slices.DeleteFunc(status.Nodes, func(n adminapi.Node) bool { return n.ID != name && n.Address != name }); len(named) {
	case 0:
		return adminapi.Node{}, refuse(http.StatusNotFound, "no node has the id or address %.200q", name)
	case 1:
		return named[0], nil
	default:
		return adminapi.Node{}, refuse(http.StatusConflict, "%d nodes have had the address %s: name one by its id", len(named), name)
	}
}

func describeNodes(self *cluster.Node, drives []adminapi.Drive) (nodes []adminapi.Node) {
	counts, bytes := map[string]int{}, map[string]int64{}
	for _, d := range drives {
		counts[d.Node]++
		bytes[d.Node] += d.ShardBytes
	}
	for _, m := range self.Members() {
		state := adminapi.Up
		switch {
		case !m.Alive:
			state = adminapi.Down
		case m.Draining && counts[m.ID] == 0:
			state = adminapi.Drained
		case m.Draining:
			state = adminapi.Draining
		}
		nodes = append(nodes, adminapi.Node{
			ID: m.ID, Address: m.Address, Colo: m.Colo, Edge: m.Edge, State: state, Draining: m.Draining,
			Self: m.ID == self.Self().ID, Drives: counts[m.ID], ShardBytes: bytes[m.ID],
		})
	}
	return nodes
}
