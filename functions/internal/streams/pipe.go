package streams

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/events"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/internal/web"
)

// pipe moves chunks from one stream to another, no faster than they are taken.
type pipe struct {
	api  *API
	from *Readable
	to   *writable
	done *promise

	preventAbort, preventCancel, preventClose bool
	signal                                    *events.Signal
	forget                                    func() // stops listening to signal

	writing  int // chunks read and not yet written
	stopping bool
	drained  func() // what stopping does once writing is zero
}

func (a *API) newPipe(from *Readable, to, options goja.Value) *pipe {
	p := &pipe{
		api: a, from: from, to: instance[writable](a, to, "WritableStream"), done: a.pending(), forget: func() {},
		preventAbort:  a.Flag(options, "preventAbort"),
		preventCancel: a.Flag(options, "preventCancel"),
		preventClose:  a.Flag(options, "preventClose"),
	}
	if signal := a.Option(options, "signal"); signal != nil {
		p.signal = a.events.SignalOf(signal)
	}
	if from.Locked() {
		panic(a.NewTypeError(readableLocked))
	}
	p.to.lock()
	return p
}

func (a *API) pipeTo(from *Readable, call js.Call) goja.Value {
	var p *pipe
	if thrown := a.Try(func() { p = a.newPipe(from, call.Argument(0), call.Argument(1)) }); thrown != nil {
		return a.rejected(thrown.Value()).Value
	}
	p.start()
	return p.done.Value
}

func (a *API) pipeThrough(from *Readable, call js.Call) goja.Value {
	out := instance[Readable](a, a.Option(call.Argument(0), "readable"), "ReadableStream")
	if p := a.newPipe(from, a.Option(call.Argument(0), "writable"), call.Argument(1)); p.changesNothing(out) {
		out.attach(from.Take())
	} else {
		p.start()
	}
	return out.Object()
}

// changesNothing reports whether a script could not tell the pipe's output from
// its input, so that a body in the server can stay there.
func (p *pipe) changesNothing(out *Readable) bool {
	return p.from.Untouched() && p.to.bypass == out && p.to.accepting() &&
		out.accepting() && !out.Locked() && !out.pulling &&
		(out.length == web.UnknownLength || out.length == p.from.length) &&
		p.signal == nil && !p.preventAbort && !p.preventCancel && !p.preventClose
}

func (p *pipe) start() {
	p.from.disturbed = true
	check := func(bool, goja.Value) { p.check() }
	p.api.Await(p.from.lock().closed.Value, check)
	p.api.Await(p.to.writer.closed.Value, check)
	if p.signal != nil {
		if reason := p.signal.Reason(); reason != nil {
			p.abort(reason)
			return
		}
		p.forget = p.signal.OnAbort(p.abort)
	}
	p.check()
	p.step()
}

func (p *pipe) step() {
	if p.stopping {
		return
	}
	p.api.Await(p.to.writer.ready.Value, func(ok bool, _ goja.Value) {
		if ok && !p.stopping {
			p.from.read(p.receive)
		}
	})
}

// receive writes in a microtask, so that a source's enqueue never runs the sink.
func (p *pipe) receive(outcome state, chunk goja.Value) {
	if outcome != open {
		return // check hears of it
	}
	p.writing++
	p.api.Later(func() {
		p.api.Await(p.to.requestWrite(chunk).Value, func(bool, goja.Value) {
			if p.writing--; p.writing == 0 && p.drained != nil {
				drained := p.drained
				p.drained = nil
				drained()
			}
		})
		p.step()
	})
}

// check stops the pipe if either stream has ended.
func (p *pipe) check() {
	switch from, to := p.from, p.to; {
	case p.stopping:
	case from.state == errored:
		p.stop(from.failure, p.abortDestination)
	case to.state == errored:
		p.stop(to.failure, p.cancelSource)
	case from.state == closed:
		p.stop(nil, p.closeDestination)
	case to.closing != nil:
		p.stop(p.api.NewTypeError(writableClosed), p.cancelSource)
	}
}

func (p *pipe) abort(reason goja.Value) {
	p.stop(reason, func(reason goja.Value) goja.Value {
		aborted, cancelled := goja.Undefined(), goja.Undefined()
		if p.to.state == open {
			aborted = p.abortDestination(reason)
		}
		if p.from.state == open {
			cancelled = p.cancelSource(reason)
		}
		return p.api.then(aborted, func(goja.Value) goja.Value { return cancelled })
	})
}

func (p *pipe) abortDestination(reason goja.Value) goja.Value {
	if p.preventAbort {
		return goja.Undefined()
	}
	return p.to.requestAbort(reason).Value
}

func (p *pipe) cancelSource(reason goja.Value) goja.Value {
	if p.preventCancel {
		return goja.Undefined()
	}
	return p.from.abandon(reason)
}

func (p *pipe) closeDestination(goja.Value) goja.Value {
	switch {
	case p.to.state == errored:
		panic(p.to.failure)
	case p.preventClose || p.to.closing != nil:
		return goja.Undefined()
	}
	return p.to.requestClose().Value
}

// stop lets what has been read be written, then acts and unlocks both streams.
// failure is nil if the pipe has done its job.
func (p *pipe) stop(failure goja.Value, action algorithm) {
	if p.stopping {
		return
	}
	p.stopping = true
	act := func() {
		p.api.run(action, failure, func(ok bool, reason goja.Value) {
			if ok {
				reason = nil
			}
			p.to.writer.release()
			p.from.reader.release()
			p.forget()
			reason = cmp.Or(reason, failure)
			p.done.finish(reason == nil, reason)
		})
	}
	if p.writing > 0 {
		p.drained = act
	} else {
		act()
	}
}
