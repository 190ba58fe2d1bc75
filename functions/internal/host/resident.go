package host

import (
	"context"
	"sync/atomic"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/scratch"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Address names a Durable Object among all others.
type Address struct {
	Namespace uint64
	ID        wire.ObjectID
}

// Residence is what makes an exchange a Durable Object.
type Residence struct {
	Address
	Database Database
	Scratch  *scratch.File // for journals and sorts; closed when the object ends
	Rosters  *Rosters

	// Self leads to the object whenever it is called, even after this exchange's end.
	Self Target
}

// resident is an object's part of its exchange.
type resident struct {
	Residence
	pageCalls chan func()   // in order, to one goroutine
	paging    atomic.Int32  // those unanswered
	settled   chan struct{} // closed once the exchange has ended and the last has returned
	unread    []uint32      // the perishable handles, oldest first, under the exchange's lock
}

// Wake begins an object in an exchange that Runner.House has made for it.
func (x *Exchange) Wake(m *wire.Waking) {
	go x.servePages()
	if err := x.runner.conn.Send(wire.Wake, x.id, 0, m); err != nil {
		x.end(&wire.Fault{Message: "the object's runner has stopped", Retryable: true})
	}
}

// Settled is closed once an object has ended and can no longer touch its database.
func (x *Exchange) Settled() <-chan struct{} { return x.resident.settled }

// Reset ends an object now. The visits that it has not answered fail with cause.
func (x *Exchange) Reset(cause error) { x.abort(cause) }

type depthKey struct{}

// WithDepth says how many scripts are waiting on the visits made under ctx.
func WithDepth(ctx context.Context, depth int) context.Context {
	return context.WithValue(ctx, depthKey{}, depth)
}

// topUp gives an exchange the limits of a new request. Its events share them. The lock is held.
func (x *Exchange) topUp() {
	if x.operations = 0; x.fetches.count != nil {
		x.fetches.count.Store(0)
	}
	if len(x.fetches.aborted) >= limits.Subrequests {
		clear(x.fetches.aborted)
	}
}
