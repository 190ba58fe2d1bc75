package webapi

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/clone"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Fault describes what a Durable Object's code threw, for its caller.
func (s *Scope) Fault(thrown goja.Value) *wire.Fault {
	fault := &wire.Fault{Message: "an exception that cannot be printed", Remote: true}
	if _, ok := thrown.(*goja.Object); ok {
		_ = s.Try(func() { // or else its name and message will do
			fault.Clone = string(clone.EncodeWith(s.Realm, thrown, limits.FaultBytes, func(*goja.Object) goja.Value { return nil }))
		})
	}
	_ = s.Try(func() {
		if object, ok := thrown.(*goja.Object); ok && object.ClassName() == "Error" {
			fault.Name, thrown = loop.Clip(s.Member(object, "name").String()), s.Member(object, "message")
		}
		fault.Message = loop.Clip(thrown.String())
	})
	return fault
}

// Raise makes the error that a caller sees for a fault.
func (s *Scope) Raise(fault *wire.Fault) *goja.Object {
	thrown := s.NamedError(cmp.Or(fault.Name, "Error"), s.ToValue(fault.Message))
	if fault.Clone != "" {
		_ = s.Try(func() { thrown = clone.Decode(s.Realm, []byte(fault.Clone)).ToObject(s.Runtime) }) // another runner made it
	}
	flag := func(name string, set bool) {
		if set {
			s.Put(thrown, name, true)
		}
	}
	flag("remote", fault.Remote)
	flag("retryable", fault.Retryable)
	flag("overloaded", fault.Overloaded)
	flag("durableObjectReset", fault.Reset)
	return thrown
}
