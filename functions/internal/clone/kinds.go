package clone

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

func (c *copier) properties(from, to *goja.Object) {
	for _, name := range from.Keys() {
		if value := from.Get(name); value != nil { // a getter may have deleted it
			js.Check(to.DefineDataProperty(name, c.value(value), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
		}
	}
}

func (c *copier) entries(from, to *goja.Object) {
	for _, entry := range c.contents("Map", from) {
		c.call("Map", "set", to, c.value(entry.key), c.value(entry.value))
	}
}

func (c *copier) members(from, to *goja.Object) {
	for _, entry := range c.contents("Set", from) {
		c.call("Set", "add", to, c.value(entry.value))
	}
}

type entry struct{ key, value goja.Value }

// contents lists a collection before any getter can add to it.
func (c *copier) contents(class string, collection *goja.Object) (all []entry) {
	c.call(class, "forEach", collection, c.ToValue(func(call js.Call) goja.Value {
		all = append(all, entry{key: call.Argument(1), value: call.Argument(0)})
		return goja.Undefined()
	}))
	return all
}

func (c *copier) copyBuffer(o *goja.Object) *goja.Object {
	buffer := bufferOf(o)
	if buffer.Detached() {
		panic(c.refuse("A detached ArrayBuffer"))
	}
	data := bytes.Clone(buffer.Bytes())
	if data == nil {
		data = []byte{}
	}
	return c.ToValue(c.NewArrayBuffer(data)).ToObject(c.Runtime)
}

func (c *copier) copyView(o *goja.Object) *goja.Object {
	class, length := "DataView", "byteLength"
	if tag := o.GetSymbol(goja.SymToStringTag); tag != nil && o.ExportType().Kind() == reflect.Slice {
		class, length = tag.String(), "length"
	}
	return c.make(class, c.value(c.Member(o, "buffer")), c.Member(o, "byteOffset"), c.Member(o, length))
}

func (c *copier) errorShell(o *goja.Object) *goja.Object {
	if c.InstanceOf(o, c.Get("DOMException").ToObject(c.Runtime)) {
		return c.make("DOMException")
	}
	name := c.Member(o, "name").String()
	if name == "AggregateError" {
		return c.make(name, c.NewArray())
	}
	if slices.Contains([]string{"EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"}, name) {
		return c.make(name)
	}
	copied := c.make("Error")
	if name != "Error" {
		c.Hide(copied, "name", name)
	}
	return copied
}

// errorProperties keeps all of an error's own properties, as Cloudflare does.
func (c *copier) errorProperties(from, to *goja.Object) {
	for _, name := range from.GetOwnPropertyNames() {
		shown := c.call("Object", "propertyIsEnumerable", from, c.ToValue(name)).ToBoolean()
		js.Check(to.DefineDataProperty(name, c.value(c.Member(from, name)), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.ToFlag(shown)))
	}
}
