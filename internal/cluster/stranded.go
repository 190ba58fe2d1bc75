package cluster

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ledgestore/ledge/internal/pause"
)

const (
	helloService  = "hello"
	helloInterval = 500 * time.Millisecond
)

// Stranded reports whether this core node has the database but none of its peers,
// though two or more of them are alive. The fault is then most likely its own.
func (n *Node) Stranded() bool { return n != nil && n.stranded.Load() }

func (n *Node) watchPeers(ctx context.Context) {
	for silentBefore := false; pause.For(ctx, helloInterval); {
		silent := n.peersSilent(ctx)
		if stranded := silent && silentBefore; n.stranded.Swap(stranded) != stranded && stranded {
			n.cfg.Log.Warn("this node reaches no other core node")
		}
		silentBefore = silent
	}
}

// peersSilent tries two peers first, at once, so that it takes neither a call to
// each node when all is well nor a timeout for each when it is not.
func (n *Node) peersSilent(ctx context.Context) bool {
	peers := slices.DeleteFunc(slices.Clone(n.Members()), func(m Member) bool { return m.ID == n.id || m.Edge || !m.Alive })
	if len(peers) < 2 {
		return false
	}
	rand.Shuffle(len(peers), func(i, j int) { peers[i], peers[j] = peers[j], peers[i] })
	return !n.anyAnswers(ctx, peers[:2]) && !n.anyAnswers(ctx, peers[2:]) && ctx.Err() == nil
}

func (n *Node) anyAnswers(ctx context.Context, peers []Member) (answered bool) {
	outcomes := make(chan error, len(peers))
	for _, m := range peers {
		go func() {
			_, err := n.Call(ctx, m.ID, helloService, nil)
			outcomes <- err
		}()
	}
	for range peers {
		answered = <-outcomes == nil || answered
	}
	return answered
}

func answerHello(context.Context, []byte) ([]byte, error) { return nil, nil }
