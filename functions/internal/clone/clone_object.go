package clone

import (
	"bytes"

	"github.com/dop251/goja"
)

func (c *copier) properties(from, to *goja.Object) {
	for _, name := range from.Keys() {
		if value := from.Get(name); value != nil { // a getter may have deleted it
			define(to, name, c.value(value), true)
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

func (c *copier) copyBuffer(o *goja.Object) *goja.Object {
	buffer := bufferOf(o)
	if buffer.Detached() {
		panic(c.refuse("A detached ArrayBuffer"))
	}
	data := bytes.Clone(buffer.Bytes())
	if data == nil {
		data = []byte{}
	}
	return c.NewBuffer(data).ToObject(c.Runtime)
}

func (c *copier) copyView(o *goja.Object) *goja.Object {
	class, length := viewClass(o)
	return c.make(class, c.value(c.Member(o, "buffer")), c.Member(o, "byteOffset"), c.Member(o, length))
}

// errorProperties keeps all of an error's own properties, as Cloudflare does.
func (c *copier) errorProperties(from, to *goja.Object) {
	for _, name := range from.GetOwnPropertyNames() {
		define(to, name, c.value(c.Member(from, name)), c.isEnumerable(from, name))
	}
}
