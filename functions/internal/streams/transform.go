package streams

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// Transform is a writable stream whose chunks, once changed, come out of a
// readable one.
type Transform struct {
	api      *API
	readable *Readable
	writable *writable
	object   *goja.Object // of writable

	transform, flush, cancel algorithm
	wanted                   *promise // while there is backpressure; resolved when it ends
	finished                 *promise // once either side has begun to end it
}

func (a *API) newTransform(r *Readable, in strategy) *Transform {
	t := &Transform{api: a, readable: r, writable: a.newWritable(in), flush: nothing, cancel: nothing, wanted: a.pending()}
	t.writable.sink = sink{write: t.write, close: t.close, abort: t.abort}
	r.cancel = t.abandon
	r.pull = func(goja.Value) goja.Value {
		t.unblock()
		return goja.Undefined()
	}
	return t
}

func (t *Transform) startAfter(ready goja.Value) *Transform {
	t.writable.startAfter(ready)
	t.readable.startAfter(ready)
	return t
}

// NewTransform returns a transform written in Go. convert and flush each
// return a chunk to pass on, or nil, and may throw.
func (a *API) NewTransform(convert func(chunk goja.Value) goja.Value, flush func() goja.Value) *Transform {
	t := a.newTransform(a.newReadable(strategy{}, false), strategy{highWaterMark: 1})
	emit := func(chunk goja.Value) goja.Value {
		if chunk != nil {
			t.enqueue(chunk)
		}
		return goja.Undefined()
	}
	t.transform = func(chunk goja.Value) goja.Value { return emit(convert(chunk)) }
	t.flush = func(goja.Value) goja.Value { return emit(flush()) }
	return t.startAfter(goja.Undefined())
}

// DefineEnds gives a class the readable and writable of a transform.
func DefineEnds[T any](c *js.Class[T], of func(*T) *Transform) {
	c.Getter("readable", func(this *T) any { return of(this).readable.Object() })
	c.Getter("writable", func(this *T) any {
		t := of(this)
		if t.object == nil {
			t.object = t.api.writables().Wrap(t.writable)
		}
		return t.object
	})
}

func (t *Transform) unblock() {
	if t.wanted != nil {
		t.wanted.resolve()
		t.wanted = nil
	}
}

// whenWanted runs step once the readable side has room.
func (t *Transform) whenWanted(step algorithm, argument goja.Value) goja.Value {
	if t.wanted == nil {
		return step(argument)
	}
	return t.api.then(t.wanted.Value, func(goja.Value) goja.Value {
		if t.writable.state == erroring {
			panic(t.writable.failure)
		}
		return step(argument)
	})
}

func (t *Transform) write(chunk goja.Value) goja.Value {
	return t.whenWanted(func(goja.Value) goja.Value {
		p := t.api.pending()
		t.api.run(t.transform, chunk, func(ok bool, reason goja.Value) {
			if !ok {
				t.fail(reason)
			}
			p.finish(ok, reason)
		})
		return p.Value
	}, nil)
}

func (t *Transform) enqueue(chunk goja.Value) {
	t.readable.requireAccepting()
	if thrown := t.api.Try(func() { t.readable.enqueue(chunk) }); thrown != nil {
		t.fail(thrown.Value())
		panic(thrown.Value())
	}
	t.checkRoom()
}

func (t *Transform) enqueueCopy(data []byte) {
	t.readable.requireAccepting()
	t.readable.enqueueCopy(data)
	t.checkRoom()
}

func (t *Transform) checkRoom() {
	if !t.readable.hungry() && t.wanted == nil {
		t.wanted = t.api.pending()
	}
}

func (t *Transform) fail(reason goja.Value) {
	t.readable.fail(reason)
	t.refuseWrites(reason)
}

func (t *Transform) refuseWrites(reason goja.Value) {
	t.writable.fail(reason)
	t.unblock()
}

// conclude runs the transformer's last step, unless the other side got there
// first. end passes the outcome on: a failure, or nil.
func (t *Transform) conclude(step algorithm, argument goja.Value, end func(failure goja.Value) goja.Value) goja.Value {
	if t.finished == nil {
		t.finished = t.api.pending()
		t.api.run(step, argument, func(ok bool, failure goja.Value) {
			if ok {
				failure = nil
			}
			failure = end(failure)
			t.finished.finish(failure == nil, failure)
		})
	}
	return t.finished.Value
}

func (t *Transform) close(goja.Value) goja.Value {
	return t.conclude(t.flush, nil, func(failure goja.Value) goja.Value {
		if failure != nil {
			t.readable.fail(failure)
			return failure
		}
		t.readable.end()
		return t.readable.failure
	})
}

func (t *Transform) abort(reason goja.Value) goja.Value {
	return t.conclude(t.cancel, reason, func(failure goja.Value) goja.Value {
		failure = cmp.Or(failure, t.readable.failure)
		t.readable.fail(cmp.Or(failure, reason))
		return failure
	})
}

func (t *Transform) abandon(reason goja.Value) goja.Value {
	return t.conclude(t.cancel, reason, func(failure goja.Value) goja.Value {
		if failure == nil && t.writable.state == errored {
			failure = t.writable.failure
		}
		t.refuseWrites(cmp.Or(failure, reason))
		return failure
	})
}
