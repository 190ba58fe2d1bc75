// Package remote carries an event to a Durable Object on another node.
//
// Each event opens a link: one stream between the two nodes, which lasts as long
// as anything that came of the event is in use. Those things are its parts: calls,
// bodies, RPC stubs and a WebSocket. A part has a number and a half on each node.
// Either side may add parts, so an object can call back a stub that it was given.
// When a link breaks, both sides let go of every part, and nothing is left to expire.
package remote

import (
	"context"
	"errors"
	"net"
	"sync"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/internal/peer"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// part is one node's half of something that a link carries.
type part interface {
	// take is given the other half's frames in order, and must not write to the link.
	take(f *frame)

	// cut says that the link has ended first.
	cut()
}

type link struct {
	conn net.Conn
	ctx  context.Context // ends with the link
	stop context.CancelFunc

	find func(Call) host.Target    // on the object's side
	pipe func() (a, b *wspipe.End) // on the caller's, if it may be given a WebSocket

	writing sync.Mutex

	mu     sync.Mutex
	parts  map[uint64]part // nil once the link has ended
	lastID uint64          // odd on the caller's side, and even on the object's
	upload uint64          // a request's body, which is not needed once its answer is over
}

func newLink(conn net.Conn) *link {
	l := &link{conn: conn, parts: map[uint64]part{}}
	l.ctx, l.stop = context.WithCancel(context.Background())
	return l
}

func (l *link) opener() bool { return l.find == nil }

func (l *link) newID() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastID += 2
	return l.lastID
}

func (l *link) add(id uint64, p part) {
	l.mu.Lock()
	ended := l.parts == nil
	if !ended {
		l.parts[id] = p
	}
	l.mu.Unlock()
	if ended {
		p.cut()
	}
}

func (l *link) part(id uint64) part {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.parts[id]
}

// drop removes a part, and reports whether it was there. The side that opened
// the link ends it with its last part, so what comes of a part is added first.
func (l *link) drop(id uint64) (found bool) {
	l.mu.Lock()
	_, found = l.parts[id]
	delete(l.parts, id)
	spent := len(l.parts) == 0 || len(l.parts) == 1 && l.parts[l.upload] != nil
	l.mu.Unlock()
	if found && spent && l.opener() {
		l.hangUp()
	}
	return found
}

// end ends the link, and returns the parts that it had.
func (l *link) end() map[uint64]part {
	l.mu.Lock()
	defer l.mu.Unlock()
	parts := l.parts
	if l.parts = nil; parts != nil {
		l.stop()
		go l.conn.Close() //nolint:errcheck // it may wait for a dead peer, and nothing depends on it
	}
	return parts
}

func (l *link) hangUp() {
	for _, p := range l.end() {
		p.cut()
	}
}

// listen passes frames to their parts until the link ends.
func (l *link) listen() {
	defer l.hangUp()
	for {
		f, err := readFrame(l.conn)
		if errors.Is(err, peer.ErrUnreachable) { // which promises that nothing was delivered
			l.decline("")
		}
		if err != nil {
			return
		}
		if f.kind == kindCall {
			l.receiveCall(f)
		} else if p := l.part(f.id); p != nil { // or else it crossed with the part's release
			p.take(f)
		}
		if f.Err() != nil {
			return
		}
	}
}
