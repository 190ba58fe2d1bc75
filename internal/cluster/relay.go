package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/internal/peer"
	"github.com/ledgestore/ledge/kvstore"
)

const relayService = "commit"

// Relay is an edge's kvstore.PostgresConfig.Relay. It keeps to one core node,
// the first round the ring of ids that can be reached. Until the edge has
// joined, a nil Node has the store commit by itself.
func (n *Node) Relay(ctx context.Context, request []byte) ([]byte, error) {
	if n == nil {
		return nil, errors.ErrUnsupported
	}
	members := n.Members()
	self, _ := slices.BinarySearchFunc(members, n.id, func(m Member, id string) int { return strings.Compare(m.ID, id) })
	err := errors.New("none is alive")
	for step := range members {
		if m := members[(self+step)%len(members)]; m.Alive && !m.Edge {
			var reply []byte
			if reply, err = n.Call(ctx, m.ID, relayService, request); !errors.Is(err, peer.ErrUnreachable) {
				return reply, err
			}
		}
	}
	return nil, fmt.Errorf("%w: no core node takes commits: %w", kvstore.ErrUnavailable, err)
}

func (n *Node) commitRelayed(ctx context.Context, request []byte) ([]byte, error) {
	return n.cfg.Meta.CommitRelayed(ctx, request), nil
}
