package js

import (
	"reflect"

	"github.com/dop251/goja"
)

// Call is the receiver and arguments of a native function.
type Call = goja.FunctionCall

// Need throws unless the call has at least n arguments.
func (r *Realm) Need(call Call, n int) {
	if len(call.Arguments) < n {
		panic(r.NewTypeError("%d argument(s) required, but only %d present", n, len(call.Arguments)))
	}
}

// Text returns a required argument as a string.
func (r *Realm) Text(call Call, i int) string {
	r.Need(call, i+1)
	return r.text(call.Arguments[i])
}

// text is the language's ToString. Value.String would forgive a symbol.
func (r *Realm) text(value goja.Value) string {
	if _, ok := value.(*goja.Symbol); ok {
		panic(r.NewTypeError("a symbol cannot be converted to a string"))
	}
	return value.String()
}

// Option returns a member of an options object, or nil if either is undefined.
func (r *Realm) Option(options goja.Value, name string) goja.Value {
	if IsNullish(options) {
		return nil
	}
	object, ok := options.(*goja.Object)
	if !ok {
		panic(r.NewTypeError("the options must be an object"))
	}
	if value := object.Get(name); value != nil && !goja.IsUndefined(value) {
		return value
	}
	return nil
}

// Member returns a property of an object, which is undefined if it is missing.
func (r *Realm) Member(object *goja.Object, name string) goja.Value {
	if value := object.Get(name); value != nil {
		return value
	}
	return goja.Undefined()
}

// Flag returns a boolean member of an options object.
func (r *Realm) Flag(options goja.Value, name string) bool {
	value := r.Option(options, name)
	return value != nil && value.ToBoolean()
}

// Index resolves an argument such as slice's, which counts from the end if negative.
func Index(value goja.Value, fallback, length int64) int64 {
	if goja.IsUndefined(value) {
		return fallback
	}
	at := value.ToInteger()
	if at < 0 {
		at += length
	}
	return min(max(at, 0), length)
}

// IsFunction reports whether value can be called.
func IsFunction(value goja.Value) bool {
	_, ok := goja.AssertFunction(value)
	return ok
}

// IsNullish reports whether value is missing, undefined or null.
func IsNullish(value goja.Value) bool {
	return value == nil || goja.IsUndefined(value) || goja.IsNull(value)
}

// NewStrings makes an array of strings.
func (r *Realm) NewStrings(values ...string) goja.Value {
	items := make([]any, len(values))
	for i, v := range values {
		items[i] = v
	}
	return r.NewArray(items...)
}

// JSON calls "parse" or "stringify".
func (r *Realm) JSON(method string, value goja.Value) goja.Value {
	return r.Invoke(r.Option(r.Get("JSON"), method), nil, value)
}

// IsProxy reports whether an object is a Proxy, without running its traps.
func IsProxy(object *goja.Object) bool { return object.ExportType() == reflect.TypeFor[goja.Proxy]() }
