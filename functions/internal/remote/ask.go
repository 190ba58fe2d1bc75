package remote

import (
	"context"
	"net"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// Call says which object an event is for.
type Call struct {
	host.Address
	Name  *string // what its id was made from, if known
	Depth int     // how many scripts are waiting on it
	From  string  // the node on which the caller would best be served, if any
}

// DeclinedError means that a node does not have the object, and has not touched
// the event. After any other error the event may have run.
type DeclinedError struct {
	Node string // where to ask instead, if that is known
}

func (*DeclinedError) Error() string { return "the Durable Object is not on that node" }

func errLost() error {
	return &wire.Fault{Message: "The connection to the Durable Object's node was lost.", Retryable: true}
}

// Visit is host.Target's, for a fetch or an RPC call to an object at the other end
// of conn, which it takes over. pipe is needed if the answer may be a WebSocket.
func Visit(ctx context.Context, conn net.Conn, call Call, e host.Event, pipe func() (a, b *wspipe.End)) (wait func() error, err error) {
	l := newLink(conn)
	l.lastID, l.pipe = 1, pipe
	q := l.ask(0, &call, e)
	go l.listen() // only now, so that a refusal finds the question
	return q.begin(ctx)
}

// question is the caller's half of a call.
type question struct {
	link  *link
	id    uint64
	event host.Event
	begun chan struct{} // receives at most one
	done  chan error    // receives exactly one
}

// ask sends an event to a stub of the other side's, or with zero to an object.
func (l *link) ask(stub uint64, call *Call, e host.Event) *question {
	q := &question{link: l, id: l.newID(), event: e, begun: make(chan struct{}, 1), done: make(chan error, 1)}
	l.add(q.id, q)
	w := newFrame(kindCall, q.id)
	if w.Uint(stub); stub == 0 {
		writeCall(w, call)
	}
	l.writeEvent(w, e)
	l.send(w)
	return q
}

// begin returns only once the other side has queued the event, which keeps calls in order.
func (q *question) begin(ctx context.Context) (wait func() error, err error) {
	select {
	case <-q.begun:
		return func() error { return q.await(ctx) }, nil
	case err := <-q.done:
		return func() error { return nil }, err
	case <-ctx.Done():
		go q.abandon()
		return nil, context.Cause(ctx)
	}
}

func (q *question) await(ctx context.Context) error {
	select {
	case err := <-q.done:
		return err
	case <-ctx.Done():
		go q.abandon()
		return context.Cause(ctx)
	}
}

// abandon lets go of an answer that may be on its way already.
func (q *question) abandon() {
	q.link.send(newFrame(kindRelease, q.id))
	if <-q.done == nil {
		discardAnswer(q.event)
	}
}

func (q *question) take(f *frame) {
	switch l := q.link; f.kind {
	case kindBegun:
		select {
		case q.begun <- struct{}{}:
		default:
		}
	case kindAnswer:
		if l.readAnswer(f, q.event); f.Err() == nil && l.drop(q.id) {
			q.done <- nil
		} else {
			discardAnswer(q.event)
		}
	case kindFailed:
		if err := readError(f); l.drop(q.id) {
			q.done <- err
		}
	case kindDeclined:
		l.decline(f.Text())
	}
}

func (q *question) cut() { q.done <- errLost() }

// decline ends a link whose event has not run. It cuts no part, since what the
// event carries goes elsewhere with it.
func (l *link) decline(node string) {
	for _, p := range l.end() {
		if q, ok := p.(*question); ok {
			q.done <- &DeclinedError{Node: node}
		}
	}
}
