package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/events"
)

// writable is a WritableStream. Its sink does one thing at a time, so a failure
// waits, in the state erroring, for the step in flight to end.
type writable struct {
	api     *API
	state   state
	failure goja.Value
	writer  *writer
	signal  *events.Signal // made when it is first needed
	bypass  *Readable      // where its chunks come out unchanged, until one is written

	strategy
	sink
	queue        queue
	writes       []*promise // one for each chunk in the queue
	closing      *promise   // once close has been asked for
	aborting     *abortRequest
	started      bool
	busy         bool // the sink is writing the first chunk, or closing
	backpressure bool
}

type sink struct{ write, close, abort algorithm }

type abortRequest struct {
	*promise
	reason goja.Value // nil if the stream was failing already, and the sink need not hear
}

func (a *API) newWritable(s strategy) *writable {
	return &writable{api: a, strategy: s, backpressure: s.highWaterMark <= 0}
}

func (w *writable) startAfter(ready goja.Value) {
	w.api.Await(ready, func(ok bool, reason goja.Value) {
		if w.started = true; !ok {
			w.fail(reason)
		}
		w.advance()
	})
}

func (w *writable) accepting() bool { return w.state == open && w.closing == nil }
func (w *writable) over() bool      { return w.state == closed || w.state == errored }
func (w *writable) room() float64   { return w.highWaterMark - w.queue.total }

func (w *writable) abortSignal() *events.Signal {
	if w.signal == nil {
		w.signal = w.api.events.NewSignal()
	}
	return w.signal
}

func (w *writable) requestWrite(chunk goja.Value) *promise {
	a := w.api
	size, failure := a.measure(w.strategy, chunk)
	if failure != nil {
		w.fail(failure)
	}
	switch {
	case w.state == errored, w.state == erroring && w.closing == nil:
		return a.rejected(w.failure)
	case !w.accepting():
		return a.refused(writableClosed)
	}
	p := a.pending()
	w.writes, w.bypass = append(w.writes, p), nil
	w.queue.push(chunk, size)
	w.updateBackpressure()
	w.advance()
	return p
}

func (w *writable) requestClose() *promise {
	if w.over() || w.closing != nil {
		return w.api.refused(writableClosed)
	}
	if w.closing = w.api.pending(); w.writer != nil && w.state == open {
		w.writer.ready.resolve()
	}
	w.advance()
	return w.closing
}

func (w *writable) requestAbort(reason goja.Value) *promise {
	if !w.over() {
		w.abortSignal().Abort(reason)
	}
	if w.over() { // a listener may have ended it
		return w.api.resolved()
	}
	if w.aborting != nil {
		return w.aborting.promise
	}
	request := &abortRequest{promise: w.api.pending()}
	if w.aborting = request; w.state == open {
		request.reason = reason
		w.fail(reason)
	}
	return request.promise
}

func (w *writable) updateBackpressure() {
	full := w.room() <= 0
	if !w.accepting() || full == w.backpressure {
		return
	}
	if w.backpressure = full; w.writer != nil && full {
		w.writer.ready = w.api.pending()
	} else if w.writer != nil {
		w.writer.ready.resolve()
	}
}

// advance gives an idle sink its next step.
func (w *writable) advance() {
	switch {
	case !w.started || w.busy || w.over():
	case w.state == erroring:
		w.finishFailing()
	case len(w.writes) > 0:
		w.busy = true
		w.api.run(w.write, w.queue.entries[0].chunk, w.written)
	case w.closing != nil:
		w.busy = true
		w.api.run(w.close, nil, w.closed)
	}
}

func (w *writable) written(ok bool, reason goja.Value) {
	w.busy = false
	w.queue.pop()
	if shift(&w.writes).finish(ok, reason); !ok {
		w.fail(reason)
	}
	w.updateBackpressure()
	w.advance()
}

func (w *writable) closed(ok bool, reason goja.Value) {
	w.busy = false
	if w.closing.finish(ok, reason); w.aborting != nil {
		w.aborting.finish(ok, reason)
		w.aborting = nil
	}
	if !ok {
		w.fail(reason)
		w.advance()
		return
	}
	if w.state, w.failure, w.sink = closed, nil, (sink{}); w.writer != nil {
		w.writer.closed.resolve()
	}
}

func (w *writable) fail(reason goja.Value) {
	if w.state != open {
		return
	}
	if w.state, w.failure = erroring, reason; w.writer != nil {
		w.writer.ready = w.api.overturned(w.writer.ready, reason)
	}
	w.advance()
}

func (w *writable) finishFailing() {
	request, abort := w.aborting, w.abort
	w.state, w.queue, w.aborting, w.sink = errored, queue{}, nil, sink{}
	for len(w.writes) > 0 {
		shift(&w.writes).reject(w.failure)
	}
	conclude := func(ok bool, reason goja.Value) {
		if request != nil {
			request.finish(ok, reason)
		}
		if w.closing != nil {
			w.closing.reject(w.failure)
		}
		if w.writer != nil {
			w.writer.closed.reject(w.failure)
		}
	}
	if request != nil && request.reason != nil {
		w.api.run(abort, request.reason, conclude)
	} else {
		conclude(false, w.failure)
	}
}
