package js

import (
	"errors"
	"fmt"

	"github.com/dop251/goja"
)

// NewError makes an error of a built-in class, such as "RangeError".
func (r *Realm) NewError(class, format string, args ...any) *goja.Object {
	return r.Construct(r.Get(class), r.ToValue(fmt.Sprintf(format, args...)))
}

// NamedError makes an error of the built-in class that has a name, or else an Error with that name.
func (r *Realm) NamedError(name string, message goja.Value) *goja.Object {
	switch name {
	case "Error", "EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError":
		return r.Construct(r.Get(name), message)
	}
	made := r.Construct(r.Get("Error"), message)
	r.Hide(made, "name", name)
	return made
}

// Must throws err, if there is one, as a TypeError.
func (r *Realm) Must(err error) {
	if err != nil {
		panic(r.NewTypeError("%s", err))
	}
}

// Check passes on an error that goja returned, so that a script sees the same
// exception, and an interrupt stays uncatchable.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// IsFatal reports whether err stopped JavaScript short, without running its
// finally blocks or its microtasks.
func IsFatal(err error) bool {
	_, interrupted := errors.AsType[*goja.InterruptedError](err)
	_, overflowed := errors.AsType[*goja.StackOverflowError](err)
	return interrupted || overflowed
}
