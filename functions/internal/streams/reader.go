package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

const readerReleased = "This ReadableStream reader has been released."

// reader holds a stream's lock.
type reader struct {
	stream *Readable // nil once released
	byob   bool
	closed *promise
	reads  []receiver
}

func (r *Readable) lock() *reader {
	if r.Locked() {
		panic(r.api.NewTypeError(readableLocked))
	}
	r.reader = &reader{stream: r, closed: r.api.outcome(r.state, r.failure)}
	return r.reader
}

func (d *reader) release() {
	r := d.stream
	if r == nil {
		return
	}
	reason := r.api.NewTypeError(readerReleased)
	d.closed = r.api.overturned(d.closed, reason)
	if r.bytes != nil {
		r.bytes.orphan()
	}
	d.stream, r.reader = nil, nil
	d.flush(errored, reason)
}

// flush gives every pending read the same answer.
func (d *reader) flush(outcome state, value goja.Value) {
	reads := d.reads
	d.reads = nil
	for _, receive := range reads {
		receive(outcome, value)
	}
}

// answering returns the receiver that settles a script's read.
func (a *API) answering(p *promise) receiver {
	return func(outcome state, value goja.Value) {
		if outcome == errored {
			p.reject(value)
		} else {
			p.settle(true, a.IteratorResult(value, outcome == closed))
		}
	}
}

func (a *API) readerClass(name string) *js.Class[reader] {
	c := js.NewClass(a.Realm, name, func(call js.Call) *reader {
		return instance[Readable](a, call.Argument(0), "ReadableStream").lock()
	})
	c.Method("read", func(d *reader, _ js.Call) goja.Value {
		if d.stream == nil {
			return a.refused(readerReleased).Value
		}
		p := a.pending()
		d.stream.read(a.answering(p))
		return p.Value
	})
	defineReader(a, c, func(d *reader) *reader { return d })
	return c
}

// defineReader gives a class what both kinds of reader have.
func defineReader[T any](a *API, c *js.Class[T], of func(*T) *reader) {
	c.Getter("closed", func(this *T) any { return of(this).closed.Value })
	c.Action("releaseLock", func(this *T, _ js.Call) { of(this).release() })
	c.Method("cancel", func(this *T, call js.Call) goja.Value {
		if r := of(this).stream; r != nil {
			return r.abandon(call.Argument(0))
		}
		return a.refused(readerReleased).Value
	})
}
