package rpc

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// pending is the result of a call. Calls may be made on it before it has come:
// they wait here, and go on in order ahead of any code that awaits it.
type pending struct {
	api     *API
	settled bool
	threw   bool
	value   goja.Value
	waiting []func()
	promise goja.Value // made only if it is awaited, so that a mere link in a chain never goes unhandled
}

func (p *pending) settle(o outcome) {
	a := p.api
	p.settled, p.threw, p.value = true, o.threw, o.value
	if o.parcel != nil {
		if thrown := a.Try(func() { p.value = a.openResult(o) }); thrown != nil {
			p.threw, p.value = true, thrown.Value()
		}
	}
	for _, fn := range p.waiting {
		fn()
	}
	p.waiting = nil
}

// openResult gives an object the disposer of all the stubs in it.
func (a *API) openResult(o outcome) goja.Value {
	value, stubs := a.unpack(o.parcel)
	if _, ok := value.(*goja.Object); !ok && o.threw && o.remote {
		value = a.NewError("Error", "%s", value)
	}
	object, ok := value.(*goja.Object)
	switch {
	case !ok || a.stubOf(value) != nil:
	case o.threw:
		if o.remote {
			js.Check(object.Set("remote", true))
		}
	default:
		disposer := a.disposeNone()
		if len(stubs) > 0 {
			disposer = a.Function("", func(js.Call) goja.Value {
				disposeAll(stubs)
				return goja.Undefined()
			})
		}
		js.Check(object.DefineDataPropertySymbol(a.dispose, disposer, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
	return value
}

func (p *pending) whenSettled(fn func()) {
	if p.settled {
		fn()
	} else {
		p.waiting = append(p.waiting, fn)
	}
}

// invoke follows a call's path through the result, as far as the first stub.
func (p *pending) invoke(c call, done func(outcome)) {
	a := p.api
	p.whenSettled(func() {
		if p.threw {
			c.refuse(p.value, done)
			return
		}
		var value goja.Value
		var rest []string
		if thrown := a.Try(func() { value, _, rest = a.follow(p.value, c.path) }); thrown != nil {
			c.refuse(thrown.Value(), done)
			return
		}
		switch r := js.As[reference](a.Realm, value); {
		case c.get && len(rest) == 0:
			done(outcome{value: value})
		case r != nil:
			c.path = rest
			r.pipe(c, done)
		default:
			c.refuse(a.NewTypeError("%q is not a function.", strings.Join(c.path, ".")), done)
		}
	})
}

func (p *pending) awaited() goja.Value {
	if p.promise == nil {
		p.promise = p.api.Promise(func(settle js.Settle) {
			p.whenSettled(func() {
				settle(func() goja.Value {
					if p.threw {
						panic(p.value)
					}
					return p.value
				})
			})
		})
	}
	return p.promise
}

func (a *API) thenableClass(name string) *js.Class[reference] {
	c := js.NewClass[reference](a.Realm, name, nil)
	for _, method := range [...]string{"then", "catch", "finally"} {
		c.Method(method, func(r *reference, invoked js.Call) goja.Value {
			if r.result == nil {
				r.result = &pending{api: a}
				r.pipe(call{get: true, args: &parcel{}}, r.result.settle)
			}
			promise := r.result.awaited()
			return a.Invoke(a.Option(promise, method), promise, invoked.Arguments...)
		})
	}
	return c
}

func (a *API) promiseClass(name string) *js.Class[reference] {
	c := a.thenableClass(name)
	c.Symbol(a.dispose, func(invoked js.Call) goja.Value {
		if r := js.As[reference](a.Realm, invoked.This); r != nil && r.result != nil {
			r.result.whenSettled(func() {
				if object, ok := r.result.value.(*goja.Object); ok {
					a.disposeOf(object)
				}
			})
		}
		return goja.Undefined()
	})
	return c
}
