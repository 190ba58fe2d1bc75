package host

import (
	"context"
	"errors"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
)

// ErrGone means that an exchange had ended before an event could be sent to it.
// The event is untouched, and may go elsewhere.
var ErrGone = errors.New("the request or object that was called has ended")

// Overloaded is the error of an event that finds too many others ahead of it.
func Overloaded() error {
	return &wire.Fault{Message: "Durable Object is overloaded. Too many requests queued.", Overloaded: true}
}

// Target takes events: it is an exchange, or the way to one.
type Target interface {
	// Visit returns once e is on its way, so that what is sent next arrives
	// after it. wait must be called, and returns once e holds its answer.
	Visit(ctx context.Context, e Event) (wait func() error, err error)
}

// Event is a visit's question, and then its answer too.
type Event interface {
	// frame lends what the event carries to x, whose lock is not held.
	frame(x *Exchange) (wire.Kind, wire.Message)

	// accept takes the answer, and claims what it carries, under x's lock.
	accept(x *Exchange, payload []byte) error

	// discard releases an accepted answer that nobody waits for.
	discard()

	// describe tells a tail of the event, and of its answer if it has one.
	describe() invoke.TraceEvent
}
