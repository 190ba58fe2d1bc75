package webapi

import (
	"slices"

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
	class := "Error"
	if slices.Contains([]string{"EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"}, fault.Name) {
		class = fault.Name
	}
	thrown := s.NewError(class, "%s", fault.Message)
	if fault.Name != "" && fault.Name != class {
		s.Hide(thrown, "name", fault.Name)
	}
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
