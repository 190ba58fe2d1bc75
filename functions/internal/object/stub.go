package object

import (
	"errors"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// stub is a way to an object. It holds nothing in the server, so any request may use it.
type stub struct {
	id      *id
	idValue goja.Value // once it is asked for
	ref     wire.ObjectRef
}

func (a *API) newStub(n *namespace, to *id) goja.Value {
	s := &stub{id: to, ref: wire.ObjectRef{Binding: n.binding, ID: to.bytes}}
	if to.named && len(to.name) <= limits.ObjectNameBytes {
		s.ref.Name = &to.name
	}
	return a.cfg.RPC.ObjectStub(a.stubs().Wrap(s), &s.ref)
}

func (a *API) stubClass(name string) *js.Class[stub] {
	c := js.NewClass[stub](a.Realm, name, nil)
	c.Getter("name", func(s *stub) any { return s.id.nameValue() })
	c.Getter("id", func(s *stub) any {
		if s.idValue == nil {
			s.idValue = a.wrapID(s.id)
		}
		return s.idValue
	})
	c.Method("fetch", func(s *stub, call js.Call) goja.Value {
		t := a.Task()
		return a.FetchVia(s.ref.Binding, call, func(m *wire.Subrequest, answer *wire.Response, done func(error)) {
			m.Object = &s.ref
			t.Call(wire.CallFetch, m, answer, func(err error) {
				if fault, ok := errors.AsType[*wire.Fault](err); ok {
					err = raisedError{fault, a.Raise(fault)}
				}
				done(err)
			})
		})
	})
	return c
}

// raisedError is a fault that a fetch is to reject with as it is, and not as a TypeError.
type raisedError struct {
	error
	thrown goja.Value
}

func (e raisedError) Thrown() goja.Value { return e.thrown }
