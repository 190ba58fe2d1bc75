package object

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// namespace is a DurableObjectNamespace.
type namespace struct {
	binding string
	id      uint64
}

// Namespace makes the member of env that leads to a class's objects.
func (a *API) Namespace(m wire.Member) goja.Value {
	return a.namespaces().Wrap(&namespace{binding: m.Name, id: m.Namespace})
}

func (a *API) namespaceClass(name string) *js.Class[namespace] {
	c := js.NewClass[namespace](a.Realm, name, nil)
	c.Method("idFromName", func(n *namespace, call js.Call) goja.Value {
		return a.wrapID(idFromName(n.id, a.Text(call, 0)))
	})
	c.Method("newUniqueId", func(n *namespace, call js.Call) goja.Value {
		a.refuseJurisdiction(a.Option(call.Argument(0), "jurisdiction"))
		return a.wrapID(uniqueID(n.id))
	})
	c.Method("idFromString", func(n *namespace, call js.Call) goja.Value {
		parsed, err := parseID(n.id, a.Text(call, 0))
		a.refuseID(err)
		return a.wrapID(parsed)
	})
	c.Method("get", func(n *namespace, call js.Call) goja.Value {
		given := a.idOf(call.Argument(0))
		a.refuseID(given.check(n.id))
		return a.newStub(n, given)
	})
	c.Method("getByName", func(n *namespace, call js.Call) goja.Value {
		return a.newStub(n, idFromName(n.id, a.Text(call, 0)))
	})
	c.Method("jurisdiction", func(_ *namespace, call js.Call) goja.Value {
		a.refuseJurisdiction(call.Argument(0))
		return call.This
	})
	return c
}

func (a *API) refuseID(err error) {
	if err != nil {
		panic(a.NewTypeError("Invalid Durable Object ID: it %s", err))
	}
}

// refuseJurisdiction refuses a promise about where data is that only the operator can make.
func (a *API) refuseJurisdiction(jurisdiction goja.Value) {
	if !js.IsNullish(jurisdiction) {
		panic(a.NewError("Error", "jurisdictions are not supported: a Durable Object is stored wherever this server's drives are"))
	}
}
