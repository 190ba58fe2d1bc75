package js

import "github.com/dop251/goja"

// Await calls then in a microtask once value, which need not be a promise, settles.
func (r *Realm) Await(value goja.Value, then func(ok bool, result goja.Value)) {
	_, err := r.watch(nil, r.callback, r.box(then), value)
	Check(err)
}

// Later calls fn in a microtask.
func (r *Realm) Later(fn func()) { r.Await(goja.Undefined(), func(bool, goja.Value) { fn() }) }

// Settle finishes a promise with what result returns, or with what it throws.
type Settle func(result func() goja.Value)

// Promise returns a promise that begin arranges to settle. If begin throws,
// the promise is rejected.
func (r *Realm) Promise(begin func(Settle)) goja.Value {
	promise, resolve, reject := r.Runtime.NewPromise()
	try := func(fn func()) {
		if thrown := r.Try(fn); thrown != nil {
			Check(reject(thrown.Value()))
		}
	}
	try(func() {
		begin(func(result func() goja.Value) { try(func() { Check(resolve(result())) }) })
	})
	return r.ToValue(promise)
}
