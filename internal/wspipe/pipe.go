package wspipe

import (
	"errors"
	"sync"
	"time"
)

// ErrNotBody is what reading an End as a body gives.
var ErrNotBody = errors.New("a WebSocket cannot be read as a body")

// Quota is a pipe's part of the server's memory. Neither function may wait.
type Quota struct {
	Take    func(bytes int64) (release func(), ok bool)
	Release func() // called once both ends are closed
}

type pipe struct {
	quota Quota
	ends  [2]End

	mu      sync.Mutex
	drained sync.Cond   // a backlog has shrunk
	closing *time.Timer // set while a Close waits for its answer
}

// End is one end of a WebSocket. It is the Body of a response with status 101,
// and whoever holds it must close it. No method calls out, and only Relay waits.
type End struct {
	pipe *pipe
	peer *End

	inbox      inbox
	receive    func(Message)
	delivering bool
	last       *Message // set once it is in the inbox
	closed     bool
}

// New returns the two ends of a pipe.
func New(quota Quota) (a, b *End) {
	p := &pipe{quota: quota}
	p.drained.L = &p.mu
	a, b = &p.ends[0], &p.ends[1]
	a.pipe, a.peer, b.pipe, b.peer = p, b, p, a
	return a, b
}

// Listen has receive called with each message in turn, up to a last one. It runs
// on a goroutine that exists only while messages wait, and holds the sender back by blocking.
func (e *End) Listen(receive func(Message)) {
	e.pipe.mu.Lock()
	defer e.pipe.mu.Unlock()
	e.receive = receive
	e.wake()
}

func (e *End) wake() {
	if e.receive != nil && !e.delivering && len(e.inbox.parcels) > 0 {
		e.delivering = true
		go e.deliver()
	}
}

func (e *End) deliver() {
	p := e.pipe
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(e.inbox.parcels) > 0 {
		next, receive := e.inbox.pop(), e.receive
		p.mu.Unlock()
		receive(next.Message)
		p.mu.Lock()
		e.inbox.settle(next.charge)
		p.drained.Broadcast()
		if next.Kind == Close && e.peer.last == nil {
			p.closing = time.AfterFunc(CloseTime, func() { _ = e.Close() }) // which answers it
		}
	}
	e.delivering = false
}

// Open reports whether a message may still come to either end.
func (e *End) Open() bool {
	e.pipe.mu.Lock()
	defer e.pipe.mu.Unlock()
	return e.last == nil || e.peer.last == nil
}

// Break ends the socket at once, and tells both ends why.
func (e *End) Break(code int, reason string) {
	e.pipe.mu.Lock()
	defer e.pipe.mu.Unlock()
	e.fail(code, reason)
}

func (e *End) fail(code int, reason string) {
	m := Message{Kind: Broken, Code: code, Data: []byte(reason)}
	e.finish(m)
	e.peer.finish(m)
}

// finish gives e its last message, unless it has had one.
func (e *End) finish(m Message) {
	if e.last != nil {
		return
	}
	e.last = &m
	e.inbox.dropPartial()
	e.inbox.parcels = append(e.inbox.parcels, parcel{Message: m})
	e.wake()
	e.pipe.drained.Broadcast()
	if e.peer.last != nil && e.pipe.closing != nil {
		e.pipe.closing.Stop()
	}
}

// Close lets go of the end. The other still gets what was sent to it, and then
// the answer to its Close, or else news that this one has gone.
func (e *End) Close() error {
	e.pipe.mu.Lock()
	defer e.pipe.mu.Unlock()
	if e.closed {
		return nil
	}
	if e.closed = true; e.last == nil {
		e.last = new(lost())
	}
	e.inbox.clear()
	e.peer.finish(*e.last)
	if e.pipe.drained.Broadcast(); e.peer.closed {
		e.pipe.quota.Release()
	}
	return nil
}

// Read fails. It is there so that an End can travel as a body.
func (*End) Read([]byte) (int, error) { return 0, ErrNotBody }
