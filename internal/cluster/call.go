package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/ledgestore/ledge/internal/peer"
)

// Handle serves the streams that other nodes Dial. Its stop breaks them, and
// waits for their handlers.
func (n *Node) Handle(service string, handler peer.Handler) (stop func()) {
	if n == nil {
		return func() {}
	}
	return n.endpoint.Handle(service, handler)
}

// Answer serves Call and Ask. Its stop cancels the calls under way, and waits for them.
func (n *Node) Answer(service string, answer peer.Answerer) (stop func()) {
	if n == nil {
		return func() {}
	}
	return n.endpoint.Answer(service, answer)
}

// Lend is Answer for replies that are borrowed.
func (n *Node) Lend(service string, lend peer.Lender) (stop func()) {
	return n.endpoint.Lend(service, lend)
}

// Dial opens a stream to a node's service, as peer.Endpoint.Dial does.
func (n *Node) Dial(ctx context.Context, id, service string) (net.Conn, error) {
	to, err := n.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return n.endpoint.Dial(ctx, to, service)
}

// Call returns a node's reply to request, as peer.Endpoint.Call does.
func (n *Node) Call(ctx context.Context, id, service string, request []byte) ([]byte, error) {
	return n.CallInto(ctx, id, service, request, nil)
}

// CallInto is Call, and puts the reply in room if it fits.
func (n *Node) CallInto(ctx context.Context, id, service string, request, room []byte) ([]byte, error) {
	to, err := n.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return n.endpoint.CallInto(ctx, to, service, request, room)
}

func (n *Node) find(ctx context.Context, id string) (peer.Target, error) {
	m, ok := n.Member(id)
	if !ok { // it may have joined since the feed was polled
		if err := n.Refresh(ctx); err != nil {
			return peer.Target{}, fmt.Errorf("%w: %s: %w", peer.ErrUnreachable, id, err)
		}
		if m, ok = n.Member(id); !ok {
			return peer.Target{}, fmt.Errorf("%w: %s: %w", peer.ErrUnreachable, id, ErrNoSuchNode)
		}
	}
	return peer.Target{ID: id, Address: m.Address}, nil
}

// Ask calls every live node at once, this one and edges included, and returns
// the replies by id. Without an error, every node that held its lease from the
// start of the call to its end has replied. With one, the others' replies are
// still returned.
func (n *Node) Ask(ctx context.Context, service string, request []byte) (map[string][]byte, error) {
	if n == nil {
		return nil, nil
	}
	if err := n.Refresh(ctx); err != nil {
		return nil, err
	}
	var (
		calls   sync.WaitGroup
		mu      sync.Mutex
		replies = map[string][]byte{}
		faults  []error
	)
	for _, e := range n.members.Load().entries {
		if e.Token == "" && e.id != n.id {
			continue
		}
		calls.Go(func() {
			reply, err := n.endpoint.Call(ctx, peer.Target{ID: e.id, Address: e.Address}, service, request)
			if err != nil && e.id != n.id {
				if alive, unsure := n.alive(ctx, e); !alive && unsure == nil {
					return
				}
			}
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				faults = append(faults, err)
			} else {
				replies[e.id] = reply
			}
		})
	}
	calls.Wait()
	return replies, errors.Join(faults...)
}
