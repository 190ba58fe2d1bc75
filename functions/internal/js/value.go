package js

import (
	"reflect"

	"github.com/dop251/goja"
)

// Call is the receiver and arguments of a native function.
type Call = goja.FunctionCall

// Function makes a native function.
func (r *Realm) Function(name string, fn func(Call) goja.Value) *goja.Object {
	f := r.ToValue(fn).ToObject(r.Runtime)
	r.name(f, name)
	return f
}

func (r *Realm) name(f *goja.Object, name string) {
	Check(f.DefineDataProperty("name", r.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// Hide defines a property that is not enumerable, as those of built-ins are.
func (r *Realm) Hide(object *goja.Object, name string, value any) {
	Check(object.DefineDataProperty(name, r.ToValue(value), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// Lazy defines a global that is built when a script first uses it.
func (r *Realm) Lazy(name string, build func() goja.Value) {
	global := r.GlobalObject()
	settle := func(value goja.Value) goja.Value {
		// This fails only if the script froze globalThis, and then the accessor serves.
		_ = global.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
		return value
	}
	get := r.ToValue(func(Call) goja.Value { return settle(build()) })
	set := r.ToValue(func(call Call) goja.Value { return settle(call.Argument(0)) })
	Check(global.DefineAccessorProperty(name, get, set, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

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

// IsNullish reports whether value is missing, undefined or null.
func IsNullish(value goja.Value) bool {
	return value == nil || goja.IsUndefined(value) || goja.IsNull(value)
}

// Bytes returns the memory behind an ArrayBuffer or a view of one. The script
// can change it whenever it next runs.
func (r *Realm) Bytes(value goja.Value) (data []byte, ok bool) {
	object, ok := value.(*goja.Object)
	if !ok {
		return nil, false
	}
	if object.ExportType() == reflect.TypeFor[goja.ArrayBuffer]() {
		return object.Export().(goja.ArrayBuffer).Bytes(), true
	}
	if !r.IsView(object) {
		return nil, false
	}
	if object.Get("byteLength").ToInteger() > 0 { // a detached view has nothing to export
		r.Must(r.ExportTo(object, &data))
	}
	return data, true
}

// IsView reports whether value is a typed array or a DataView.
func (r *Realm) IsView(value goja.Value) bool {
	view, err := r.isView(nil, value)
	Check(err)
	return view.ToBoolean()
}

// IsIterator reports whether object is a generator or a built-in iterator.
func (r *Realm) IsIterator(object *goja.Object) bool {
	for range 4 { // enough for a generator, and an end to a Proxy's endless chain
		if object = object.Prototype(); object == nil || object == r.iterator {
			break
		}
	}
	return object == r.iterator
}

// NewUint8Array hands data over to the script.
func (r *Realm) NewUint8Array(data []byte) goja.Value {
	return r.Construct(r.Get("Uint8Array"), r.ToValue(r.NewArrayBuffer(data)))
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

// box carries a Go value through JavaScript as an object with no properties.
// goja's own wrappers would let a script reach into it by reflection.
type box struct{ value any }

func (*box) Get(string) goja.Value       { return nil }
func (*box) Set(string, goja.Value) bool { return false }
func (*box) Has(string) bool             { return false }
func (*box) Delete(string) bool          { return true }
func (*box) Keys() []string              { return nil }

func (r *Realm) box(value any) *goja.Object { return r.NewDynamicObject(&box{value}) }

func unbox(value goja.Value) any {
	if object, ok := value.(*goja.Object); ok {
		if b, ok := object.Export().(*box); ok {
			return b.value
		}
	}
	return nil
}
