package clone

import (
	"math/big"
	"reflect"
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// version begins every encoded value. Objects' storage keeps these bytes, so a
// tag never changes its number or its meaning.
const version = 1

// tag says what a value is, and so what follows it in an encoding. A count is an
// unsigned varint; bytes and text are a count and then that many bytes.
type tag uint8

const (
	tagUndefined tag = iota
	tagNull
	tagFalse
	tagTrue
	tagInteger // a signed varint
	tagFloat   // eight bytes, little-endian
	tagBigInt  // text, in hexadecimal
	tagUTF8    // text
	tagUTF16   // bytes, little-endian: a string that may have lone surrogates
	tagSeen    // a count: the object that came after that many others

	tagObject  // a count of properties, each its name as text and its value
	tagArray   // its length, a count of leading items, those, and the rest as in an object
	tagDate    // a number
	tagRegExp  // its source and its flags, as strings
	tagError   // its class as text, its message, and properties that each end in whether they are enumerable
	tagBoxed   // a primitive
	tagMap     // a count of entries, each a key and a value
	tagSet     // a count of values
	tagBuffer  // bytes
	tagView    // its class as text, its buffer, its offset and its length
	tagForeign // a value that stands for something which the language does not know
)

// language is the built-ins of a realm.
type language struct{ *js.Realm }

// classify goes by what an object is, not by its prototype.
func (l language) classify(o *goja.Object) tag {
	exports := o.ExportType()
	if exports == reflect.TypeFor[goja.Proxy]() {
		return tagForeign
	}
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
	case isBuffer(o):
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
	if o.ExportType() == reflect.TypeFor[goja.Proxy]() {
		return "A Proxy"
	}
	if _, ok := goja.AssertFunction(o); ok {
		return "A function"
	}
	return l.call("Object", "toString", o).String()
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
	if l.InstanceOf(o, l.Get("DOMException").ToObject(l.Runtime)) {
		return "DOMException"
	}
	return l.Member(o, "name").String()
}

// newError makes an error of a built-in class, or else an Error with that name.
func (l language) newError(class string, message goja.Value) *goja.Object {
	if class == "AggregateError" {
		return l.make(class, l.NewArray(), message)
	}
	if slices.Contains([]string{"Error", "DOMException", "EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"}, class) {
		return l.make(class, message)
	}
	made := l.make("Error", message)
	l.Hide(made, "name", class)
	return made
}

func (l language) isEnumerable(o *goja.Object, name string) bool {
	return l.call("Object", "propertyIsEnumerable", o, l.ToValue(name)).ToBoolean()
}

func define(o *goja.Object, name string, value goja.Value, enumerable bool) {
	js.Check(o.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.ToFlag(enumerable)))
}
