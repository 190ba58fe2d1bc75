package webapi

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Fault describes what a Durable Object's code threw, for its caller.
func (s *Scope) Fault(thrown goja.Value) *wire.Fault {
	fault := &wire.Fault{Message: "an exception that cannot be printed", Remote: true}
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
	flag := func(name string, set bool) {
		if set {
			js.Check(thrown.Set(name, true))
		}
	}
	flag("remote", fault.Remote)
	flag("retryable", fault.Retryable)
	flag("overloaded", fault.Overloaded)
	flag("durableObjectReset", fault.Reset)
	return thrown
}
