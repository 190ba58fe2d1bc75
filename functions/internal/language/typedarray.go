package language

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// mendCopyWithin stops goja's copyWithin at the end of a view. Left alone, it
// writes on to the end of the view's buffer.
func (a *api) mendCopyWithin() {
	proto := a.Prototype(a.Builtin("Uint8Array")).Prototype()
	unmended := proto.Get("copyWithin")
	a.Hide(proto, "copyWithin", a.Function("copyWithin", func(call js.Call) goja.Value {
		length := a.Member(call.This.ToObject(a.Runtime), "length").ToInteger()
		to, from, end := js.Index(call.Argument(0), 0, length), js.Index(call.Argument(1), 0, length), js.Index(call.Argument(2), length, length)
		return a.Invoke(unmended, call.This, a.ToValue(to), a.ToValue(from), a.ToValue(min(end, from+length-to)))
	}))
}
