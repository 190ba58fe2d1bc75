package wasm

import (
	"errors"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// The classes of error.
const (
	compileError = "CompileError"
	linkError    = "LinkError"
	runtimeError = "RuntimeError"
)

func (a *API) errorClass(name string) *goja.Object {
	parent := a.Builtin("Error")
	class := a.Subclass(name, parent, func(call goja.ConstructorCall) *goja.Object {
		thrown := a.Construct(parent, call.Arguments...)
		proto := a.errors[name]
		if call.NewTarget != nil {
			proto = call.This.Prototype()
		}
		js.Check(thrown.SetPrototype(proto))
		return thrown
	})
	a.errors[name] = a.Prototype(class)
	a.Hide(a.errors[name], "name", name)
	return class
}

func (a *API) failure(class, format string, args ...any) *goja.Object {
	thrown := a.NewError("Error", format, args...)
	js.Check(thrown.SetPrototype(a.errors[class]))
	return thrown
}

func (a *API) fromBytes() *goja.Object {
	return a.failure(compileError, "Wasm code generation disallowed by embedder: import the .wasm file as a module")
}

func (a *API) tooDeep() *goja.Object {
	return a.NewError("RangeError", "Maximum call stack size exceeded")
}

// trap returns what to throw for a call that failed.
func (a *API) trap(err error) any {
	if passing, ok := errors.AsType[passingError](err); ok {
		return passing.value
	}
	reason, _, _ := strings.Cut(err.Error(), "\n")
	if strings.HasSuffix(reason, "stack overflow") {
		return a.tooDeep()
	}
	return a.failure(runtimeError, "%s", strings.Replace(reason, "wasm error: ", "", 1))
}
