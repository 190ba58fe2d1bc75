package binding

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/clone"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// fetcher is a service binding, an entrypoint of the script's own, or its static assets.
type fetcher struct {
	binding string
	props   []byte // for an entrypoint of its own, as a structured clone
}

func (a *api) fetcherClass() *js.Class[fetcher] {
	c := js.NewClass[fetcher](a.Realm, "Fetcher", nil)
	c.Method("fetch", func(f *fetcher, call js.Call) goja.Value { return a.Fetch(f.binding, f.props, call) })
	return c
}

func (a *api) newFetcher(f *fetcher, apply func(js.Call) goja.Value) *goja.Object {
	return a.rpc.ServiceStub(a.fetchers().Wrap(f), wire.RemoteCall{Binding: f.binding, Props: f.props}, apply)
}

// Loopback makes the member of ctx.exports that leads to an entrypoint. Calling
// it with {props} gives a binding whose calls have those.
func (e *Env) Loopback(export string) *goja.Object {
	a, binding := e.api, wire.LoopbackPrefix+export
	return a.newFetcher(&fetcher{binding: binding}, func(call js.Call) goja.Value {
		f := &fetcher{binding: binding}
		if props := a.Option(call.Argument(0), "props"); props != nil {
			if _, ok := props.(*goja.Object); !ok {
				panic(a.NewTypeError("the props of ctx.exports.%s() must be an object", export))
			}
			f.props = clone.Encode(a.Realm, props, limits.PropsBytes)
		}
		return a.newFetcher(f, nil)
	})
}
