package cluster

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/pause"
)

const (
	helloService  = "hello" // the request is the id of a node to call back, or empty
	helloInterval = 500 * time.Millisecond
)

// Stranded reports whether this core node has the database but none of its peers,
// though two or more of them are alive. The fault is then most likely its own, so
// it does without its lease meanwhile, and the others go on as if it had stopped.
func (n *Node) Stranded() bool { return n != nil && n.stranded.Load() }

func (n *Node) watchPeers(ctx context.Context) {
	for silentBefore := false; pause.For(ctx, helloInterval); {
		silence := n.greetPeers(ctx)
		if stranded := silence != nil && silentBefore; n.stranded.Swap(stranded) != stranded && stranded {
			n.cfg.Log.Warn("this node is cut off from the other core nodes, and leaves its work to them", "cause", silence)
		}
		silentBefore = silence != nil
	}
}

// greetPeers fails if no peer can both be called and call back: a firewall or a
// wrong address blocks only one way. It tries two first, at once, so that it takes
// neither a call to each node when all is well nor a timeout for each when it is not.
func (n *Node) greetPeers(ctx context.Context) error {
	peers := slices.DeleteFunc(slices.Clone(n.Members()), func(m Member) bool { return m.ID == n.id || m.Edge || !m.Alive })
	if len(peers) < 2 {
		return nil
	}
	rand.Shuffle(len(peers), func(i, j int) { peers[i], peers[j] = peers[j], peers[i] })
	first := n.greet(ctx, peers[:2])
	if slices.Contains(first, nil) || slices.Contains(n.greet(ctx, peers[2:]), nil) || ctx.Err() != nil {
		return nil
	}
	return first[0]
}

func (n *Node) greet(ctx context.Context, peers []Member) []error {
	return drive.Each(len(peers), func(i int) error {
		_, err := n.Call(ctx, peers[i].ID, helloService, []byte(n.id))
		return err
	})
}

func (n *Node) answerHello(ctx context.Context, caller []byte) ([]byte, error) {
	if len(caller) == 0 {
		return nil, nil
	}
	return n.Call(ctx, string(caller), helloService, nil)
}
