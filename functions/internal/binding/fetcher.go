package binding

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// fetcher is a service binding, or the script's static assets.
type fetcher struct{ binding string }

func (a *api) fetcherClass() *js.Class[fetcher] {
	c := js.NewClass[fetcher](a.Realm, "Fetcher", nil)
	c.Method("fetch", func(f *fetcher, call js.Call) goja.Value { return a.Fetch(f.binding, call) })
	return c
}
