// Package language supplies the built-ins of ECMAScript, and of V8, that goja
// lacks and that packages from npm expect.
package language

import (
	"sync"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

type api struct {
	*js.Realm
	report func(where string, thrown goja.Value) // an exception that has no caller to go to

	dispose, asyncDispose *goja.Symbol
	suppressedErrors      func() *goja.Object
}

// Install defines the built-ins in a realm. report is given what a callback throws.
func Install(r *js.Realm, report func(where string, thrown goja.Value)) {
	a := &api{Realm: r, report: report}
	a.dispose, a.asyncDispose = a.wellKnown("dispose"), a.wellKnown("asyncDispose")
	a.suppressedErrors = sync.OnceValue(a.suppressedErrorClass)
	r.Lazy("SuppressedError", func() goja.Value { return a.suppressedErrors() })
	js.Global(r, "DisposableStack", a.stackClass)
	js.Global(r, "AsyncDisposableStack", a.asyncStackClass)
	js.Global(r, "WeakRef", a.weakRefClass)
	js.Global(r, "FinalizationRegistry", a.registryClass)

	a.mendCopyWithin()
	r.Hide(a.Builtin("Array"), "fromAsync", r.Function("fromAsync", a.fromAsync))
	errors := a.Builtin("Error")
	r.Hide(errors, "captureStackTrace", r.Function("captureStackTrace", a.captureStackTrace))
	js.Check(errors.Set("stackTraceLimit", defaultFrames))
}

func (a *api) wellKnown(name string) *goja.Symbol {
	symbol := goja.NewSymbol("Symbol." + name)
	js.Check(a.Builtin("Symbol").DefineDataProperty(name, symbol, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	return symbol
}

func (a *api) function(value goja.Value, what string) goja.Value {
	if !js.IsFunction(value) {
		panic(a.NewTypeError("%s must be a function", what))
	}
	return value
}
