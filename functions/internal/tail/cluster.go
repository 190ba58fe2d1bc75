package tail

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/pause"
)

// A stream is JSON values: a script's name one way, and back true once the node
// is listening, and then traces.
const service = "tail"

const (
	startWait  = 2 * time.Second // for a node to listen, before the tail begins without it
	redialWait = time.Second
)

// Join makes every listener hear the whole cluster. It must come before Listen.
func (h *Hub) Join(node *cluster.Node) {
	h.node, h.leave = node, node.Handle(service, h.serve)
}

func (h *Hub) serve(ctx context.Context, conn net.Conn) {
	var script string
	if json.NewDecoder(conn).Decode(&script) != nil {
		return
	}
	l, err := h.add(ctx, script)
	if err != nil {
		return
	}
	go func() { _, _ = io.Copy(io.Discard, conn) }() // so that a hang-up is seen
	out := json.NewEncoder(conn)
	if out.Encode(true) != nil {
		return
	}
	for trace := range l.traces {
		if out.Encode(trace) != nil {
			return
		}
	}
}

// gather passes l the traces of every other node, those that join later too. It
// returns once the nodes that are alive now are listening.
func (h *Hub) gather(script string, l *listener) {
	var starting sync.WaitGroup
	followed := map[string]bool{h.node.Self().ID: true}
	followAll := func() (changed <-chan struct{}) {
		changed = h.node.Changed()
		for _, m := range h.node.Members() {
			if m.Alive && !followed[m.ID] {
				followed[m.ID] = true
				starting.Add(1)
				started := sync.OnceFunc(starting.Done)
				time.AfterFunc(startWait, started)
				go h.follow(m.ID, script, l, started)
			}
		}
		return changed
	}
	changed := followAll()
	starting.Wait()
	go func() {
		for {
			select {
			case <-l.ctx.Done():
				return
			case <-changed:
				changed = followAll()
			}
		}
	}()
}

func (h *Hub) follow(id, script string, l *listener, started func()) {
	for {
		if m, _ := h.node.Member(id); m.Alive {
			h.receive(id, script, l, started)
			h.miss(l)
		}
		if started(); !pause.For(l.ctx, redialWait) {
			return
		}
	}
}

// receive returns when the stream from a node ends, for whatever reason.
func (h *Hub) receive(id, script string, l *listener, started func()) {
	conn, err := h.node.Dial(l.ctx, id, service)
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(l.ctx, func() { _ = conn.Close() })()
	in := json.NewDecoder(conn)
	if json.NewEncoder(conn).Encode(script) != nil || in.Decode(new(bool)) != nil {
		return
	}
	started()
	for {
		var trace invoke.Trace
		if in.Decode(&trace) != nil {
			return
		}
		h.mu.Lock()
		l.offer(trace)
		h.mu.Unlock()
	}
}

// miss tells l, with its next trace, that it may have lost some.
func (h *Hub) miss(l *listener) {
	h.mu.Lock()
	defer h.mu.Unlock()
	l.missed = true
}
