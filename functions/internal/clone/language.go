package clone

import (
	"math/big"
	"reflect"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

// language is the built-ins of a realm.
type language struct{ *js.Realm }

// classify goes by what an object is, not by its prototype.
func (l language) classify(o *goja.Object) tag {
	if js.IsProxy(o) {
		return tagForeign
	}
	exports := o.ExportType()
	switch class := o.ClassName(); {
	case class == "Array":
		return tagArray
	case class == "Date":
		return tagDate
	case class == "RegExp":
		return tagRegExp
	case class == "Error":
		return tagError
	case class == "Boolean", class == "Number", class == "String", exports == reflect.TypeFor[*big.Int]():
		return tagBoxed
	case exports == reflect.TypeFor[[][2]any]():
		return tagMap
	case exports == reflect.TypeFor[[]any]():
		return tagSet
	case js.IsBuffer(o):
		return tagBuffer
	case l.IsView(o):
		return tagView
	case exports == reflect.TypeFor[map[string]any]() && !l.IsNative(o) && !l.isOpaque(o):
		return tagObject
	}
	return tagForeign
}

// isOpaque knows the objects with hidden state that goja does not tell from plain ones.
func (l language) isOpaque(o *goja.Object) bool {
	name := o.GetSymbol(goja.SymToStringTag)
	if !goja.IsString(name) {
		return false
	}
	return name.String() == "WeakMap" || name.String() == "WeakSet" || l.IsIterator(o)
}

// describe names an object that cannot be cloned.
func (l language) describe(o *goja.Object) string {
	if js.IsProxy(o) {
		return "A Proxy"
	}
	if js.IsFunction(o) {
		return "A function"
	}
	return l.call("Object", "toString", o).String()
}

func (l language) tooDeep() *goja.Object {
	return l.NewError("RangeError", "objects nested more than %d deep cannot be cloned", limits.CloneDepth)
}

func (l language) make(class string, args ...goja.Value) *goja.Object {
	return l.Construct(l.Get(class), args...)
}

// call uses a class's own method, whatever a subclass has put in its place.
func (l language) call(class, method string, this *goja.Object, args ...goja.Value) goja.Value {
	return l.Invoke(l.Option(l.Option(l.Get(class), "prototype"), method), this, args...)
}

func (l language) unbox(o *goja.Object) goja.Value {
	if o.ExportType() == reflect.TypeFor[*big.Int]() {
		return l.call("BigInt", "valueOf", o)
	}
	return l.call(o.ClassName(), "valueOf", o)
}

// viewClass returns the class of a view, and the property that has its length.
func viewClass(o *goja.Object) (class, length string) {
	if name := o.GetSymbol(goja.SymToStringTag); name != nil && o.ExportType().Kind() == reflect.Slice {
		return name.String(), "length"
	}
	return "DataView", "byteLength"
}

func (l language) errorClass(o *goja.Object) string {
	if l.Runtime.InstanceOf(o, l.Builtin("DOMException")) {
		return "DOMException"
	}
	return l.Member(o, "name").String()
}

// newError makes an error of a built-in class, or else an Error with that name.
func (l language) newError(class string, message goja.Value) *goja.Object {
	switch class {
	case "AggregateError":
		return l.make(class, l.NewArray(), message)
	case "DOMException":
		return l.make(class, message)
	}
	return l.NamedError(class, message)
}

func (l language) isEnumerable(o *goja.Object, name string) bool {
	return l.call("Object", "propertyIsEnumerable", o, l.ToValue(name)).ToBoolean()
}

func define(o *goja.Object, name string, value goja.Value, enumerable bool) {
	js.Check(o.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.ToFlag(enumerable)))
}

type entry struct{ key, value goja.Value }

// contents lists a collection before any getter can add to it.
func (l language) contents(class string, collection *goja.Object) (all []entry) {
	l.call(class, "forEach", collection, l.ToValue(func(call js.Call) goja.Value {
		all = append(all, entry{key: call.Argument(1), value: call.Argument(0)})
		return goja.Undefined()
	}))
	return all
}

func bufferOf(o *goja.Object) goja.ArrayBuffer { return o.Export().(goja.ArrayBuffer) }
