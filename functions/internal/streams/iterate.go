package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// iterator is what for await reads a stream with.
type iterator struct {
	reader        *reader
	preventCancel bool
	last          *promise // of the latest call, which the next one waits for
}

func (a *API) iteratorClass(name string) *js.Class[iterator] {
	c := js.NewClass[iterator](a.Realm, name, nil)
	inTurn := func(method string, step func(it *iterator, argument goja.Value, p *promise)) {
		c.Method(method, func(it *iterator, call js.Call) goja.Value {
			p, before, argument := a.pending(), it.last, call.Argument(0)
			if it.last = p; before == nil || before.settled {
				step(it, argument, p)
			} else {
				a.Await(before.Value, func(bool, goja.Value) { step(it, argument, p) })
			}
			return p.Value
		})
	}
	inTurn("next", a.iterateNext)
	inTurn("return", a.iterateReturn)
	c.Symbol(goja.SymAsyncIterator, func(call js.Call) goja.Value { return call.This })
	return c
}

func (a *API) iterateNext(it *iterator, _ goja.Value, p *promise) {
	answer := a.answering(p)
	if it.reader.stream == nil {
		answer(closed, goja.Undefined())
		return
	}
	it.reader.stream.read(func(outcome state, value goja.Value) {
		if outcome != open {
			it.reader.release()
		}
		answer(outcome, value)
	})
}

func (a *API) iterateReturn(it *iterator, value goja.Value, p *promise) {
	cancelled := goja.Undefined()
	if r := it.reader.stream; r != nil && !it.preventCancel {
		cancelled = r.abandon(value)
	}
	it.reader.release()
	a.Await(cancelled, func(ok bool, reason goja.Value) {
		if ok {
			p.settle(true, a.IteratorResult(value, true))
		} else {
			p.reject(reason)
		}
	})
}

// From is ReadableStream.from.
func (a *API) From(value goja.Value) *Readable {
	iterable := value.ToObject(a.Runtime)
	begin := iterable.GetSymbol(goja.SymAsyncIterator)
	synchronous := js.IsNullish(begin)
	if synchronous {
		begin = iterable.GetSymbol(goja.SymIterator)
	}
	if js.IsNullish(begin) {
		panic(a.NewTypeError("ReadableStream.from needs an iterable"))
	}
	items := a.Invoke(begin, value).ToObject(a.Runtime)
	next := a.Member(items, "next")

	r := a.newReadable(strategy{}, false)
	r.pull = func(goja.Value) goja.Value {
		return a.then(a.Invoke(next, items), func(step goja.Value) goja.Value {
			result, ok := step.(*goja.Object)
			switch {
			case !ok:
				panic(a.NewTypeError("an iterator's next() must give an object"))
			case a.Flag(result, "done"):
				r.close()
			case synchronous:
				return a.then(a.Member(result, "value"), r.offer)
			default:
				r.enqueue(a.Member(result, "value"))
			}
			return goja.Undefined()
		})
	}
	r.cancel = func(reason goja.Value) goja.Value {
		stop, _ := a.callback(items, "return")
		return stop(reason)
	}
	r.started = true
	return r
}

// offer is enqueue as an algorithm.
func (r *Readable) offer(chunk goja.Value) goja.Value {
	r.enqueue(chunk)
	return goja.Undefined()
}
