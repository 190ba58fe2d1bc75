package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// algorithm is one step of a source, a sink or a transformer. It may throw, or
// return a promise.
type algorithm func(argument goja.Value) goja.Value

func nothing(goja.Value) goja.Value { return goja.Undefined() }

// promise is a promise with the means to settle it. Only the first attempt counts.
type promise struct {
	goja.Value
	realm        *js.Realm
	fulfil, fail func(any) error
	settled      bool
}

func (a *API) pending() *promise {
	p, fulfil, fail := a.Runtime.NewPromise()
	return &promise{Value: a.ToValue(p), realm: a.Realm, fulfil: fulfil, fail: fail}
}

func (a *API) resolved() *promise { return a.settled(true, goja.Undefined()) }

func (a *API) rejected(reason goja.Value) *promise { return a.settled(false, reason) }

func (a *API) refused(why string) *promise { return a.rejected(a.NewTypeError("%s", why)) }

func (a *API) settled(ok bool, value goja.Value) *promise {
	p := a.pending()
	p.settle(ok, value)
	return p
}

func (p *promise) resolve()                 { p.settle(true, goja.Undefined()) }
func (p *promise) reject(reason goja.Value) { p.settle(false, reason) }

func (p *promise) settle(ok bool, value goja.Value) {
	if p.settled = true; ok {
		js.Check(p.fulfil(value))
	} else {
		js.Check(p.fail(value))
		p.realm.Excuse(p.Export().(*goja.Promise)) // one failure rejects many, which nobody need watch
	}
}

// finish is settle for a promise that has no value to give.
func (p *promise) finish(ok bool, reason goja.Value) {
	if ok {
		p.resolve()
	} else {
		p.reject(reason)
	}
}

// overturned rejects p, or replaces it if it is too late for that.
func (a *API) overturned(p *promise, reason goja.Value) *promise {
	if p.settled {
		return a.rejected(reason)
	}
	p.reject(reason)
	return p
}

// run calls step now, and then in a microtask once its outcome is known.
func (a *API) run(step algorithm, argument goja.Value, then func(ok bool, result goja.Value)) {
	var outcome goja.Value
	if thrown := a.Try(func() { outcome = step(argument) }); thrown != nil {
		outcome = a.rejected(thrown.Value()).Value
	}
	a.Await(outcome, then)
}

// outcome returns a promise of a stream's end, which is pending if it has not come.
func (a *API) outcome(s state, failure goja.Value) *promise {
	p := a.pending()
	if s == closed || s == errored {
		p.finish(s == closed, failure)
	}
	return p
}

// then is value.then(step).
func (a *API) then(value goja.Value, step algorithm) goja.Value {
	return a.Promise(func(settle js.Settle) {
		a.Await(value, func(ok bool, result goja.Value) {
			settle(func() goja.Value {
				if !ok {
					panic(result)
				}
				return step(result)
			})
		})
	})
}
