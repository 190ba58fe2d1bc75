package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/internal/web"
)

// Readable is a ReadableStream.
type Readable struct {
	api       *API
	object    *goja.Object
	state     state
	failure   goja.Value
	reader    *reader
	disturbed bool

	strategy
	pull, cancel algorithm
	queue        queue      // of a default stream
	bytes        *byteQueue // nil unless this is a byte stream
	started      bool
	closing      bool // to close once the queue is empty
	pulling      bool
	pullAgain    bool

	source loop.Source // what it reads, if that is a body
	length int64       // the bytes that it is bound to give, or web.UnknownLength
}

// receiver is a pending read. It gets open and a chunk, closed and perhaps the
// reader's own buffer, or errored and the reason.
type receiver func(outcome state, value goja.Value)

func (a *API) newReadable(s strategy, ofBytes bool) *Readable {
	r := &Readable{api: a, strategy: s, pull: nothing, cancel: nothing, length: web.UnknownLength}
	if ofBytes {
		r.bytes = &byteQueue{}
	}
	return r
}

// Object returns the stream as a script sees it.
func (r *Readable) Object() *goja.Object {
	if r.object == nil {
		r.object = r.api.readables().Wrap(r)
	}
	return r.object
}

// Locked reports whether the stream has a reader.
func (r *Readable) Locked() bool { return r.reader != nil }

// Disturbed reports whether the stream has been read from or cancelled.
func (r *Readable) Disturbed() bool { return r.disturbed }

func (r *Readable) startAfter(ready goja.Value) {
	r.api.Await(ready, func(ok bool, reason goja.Value) {
		if r.started = ok; ok {
			r.pullIfNeeded()
		} else {
			r.fail(reason)
		}
	})
}

func (r *Readable) accepting() bool { return r.state == open && !r.closing }
func (r *Readable) awaited() bool   { return r.reader != nil && len(r.reader.reads) > 0 }

func (r *Readable) empty() bool {
	return len(r.queue.entries) == 0 && (r.bytes == nil || r.bytes.total == 0)
}

func (r *Readable) room() float64 {
	if r.bytes != nil {
		return r.highWaterMark - float64(r.bytes.total)
	}
	return r.highWaterMark - r.queue.total
}

func (r *Readable) desiredSize() any {
	if r.state == open {
		return r.room()
	}
	if r.state == closed {
		return 0
	}
	return nil
}

func (r *Readable) hungry() bool { return r.accepting() && r.started && (r.awaited() || r.room() > 0) }

func (r *Readable) pullIfNeeded() {
	if !r.hungry() {
		return
	}
	if r.pulling {
		r.pullAgain = true
		return
	}
	r.pulling = true
	r.api.run(r.pull, nil, func(ok bool, reason goja.Value) {
		if r.pulling = false; !ok {
			r.fail(reason)
		} else if r.pullAgain {
			r.pullAgain = false
			r.pullIfNeeded()
		}
	})
}

// read serves a default reader.
func (r *Readable) read(receive receiver) {
	switch r.disturbed = true; {
	case r.state == closed:
		receive(closed, goja.Undefined())
	case r.state == errored:
		receive(errored, r.failure)
	case !r.empty():
		chunk := r.dequeue()
		r.dequeued()
		receive(open, chunk)
	default:
		if r.bytes != nil {
			r.allocate()
		}
		r.reader.reads = append(r.reader.reads, receive)
		r.pullIfNeeded()
	}
}

func (r *Readable) dequeue() goja.Value {
	if r.bytes != nil {
		return r.api.expose(r.bytes.pop())
	}
	return r.queue.pop()
}

func (r *Readable) dequeued() {
	if r.closing && r.empty() {
		r.finish()
	} else {
		r.pullIfNeeded()
	}
}

// enqueue adds to a default stream. It throws if the chunk cannot be measured.
func (r *Readable) enqueue(chunk goja.Value) {
	if !r.accepting() {
		return
	}
	if r.awaited() {
		shift(&r.reader.reads)(open, chunk)
	} else if size, failure := r.api.measure(r.strategy, chunk); failure != nil {
		r.fail(failure)
		panic(failure)
	} else if r.state == open {
		r.queue.push(chunk, size)
	}
	r.pullIfNeeded()
}

// close ends the stream after what is queued.
func (r *Readable) close() {
	if r.accepting() {
		if r.closing = true; r.empty() {
			r.finish()
		}
	}
}

// finish leaves the reads of a BYOB reader waiting for their buffers to come back.
func (r *Readable) finish() {
	if r.state != open {
		return
	}
	r.state, r.pull, r.cancel = closed, nothing, nothing
	if r.reader != nil {
		if r.reader.closed.resolve(); !r.reader.byob {
			r.reader.flush(closed, goja.Undefined())
		}
	}
}

func (r *Readable) fail(reason goja.Value) {
	if r.state != open {
		return
	}
	r.discard()
	r.state, r.failure, r.pull, r.cancel = errored, reason, nothing, nothing
	if r.reader != nil {
		r.reader.closed.reject(reason)
		r.reader.flush(errored, reason)
	}
}

func (r *Readable) discard() {
	if r.queue = (queue{}); r.bytes != nil {
		r.bytes.revoke()
		*r.bytes = byteQueue{}
	}
}

// abandon is the standard's cancel: the reader wants no more.
func (r *Readable) abandon(reason goja.Value) goja.Value {
	if r.disturbed = true; r.state != open {
		return r.api.outcome(r.state, r.failure).Value
	}
	cancel, done := r.cancel, r.api.pending()
	r.discard()
	if r.finish(); r.reader != nil {
		r.reader.flush(closed, goja.Undefined())
	}
	r.api.run(cancel, reason, done.finish)
	return done.Value
}
