// Package clone is the HTML Standard's structured clone: within one realm, or by
// way of bytes, for storage and for calls between isolates.
package clone

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Platform is what the Web APIs know and the language does not.
type Platform struct {
	// Copy copies an instance of a native class, or returns nil if it cannot be copied.
	Copy func(*goja.Object) *goja.Object
	// Refusal makes a DataCloneError.
	Refusal func(message string) *goja.Object
}

type copier struct {
	language
	platform Platform
	copies   map[*goja.Object]*goja.Object // so that cycles and sharing survive
	depth    int
}

// Value returns a deep copy of value. The ArrayBuffers in transfer, which may
// be nil, are detached if that succeeds.
func Value(r *js.Realm, platform Platform, value, transfer goja.Value) goja.Value {
	c := &copier{language: language{r}, platform: platform, copies: map[*goja.Object]*goja.Object{}}
	moved := map[*goja.Object]bool{}
	if transfer != nil {
		r.ForOf(transfer, func(item goja.Value) bool {
			buffer, ok := item.(*goja.Object)
			if !ok || !js.IsBuffer(buffer) || moved[buffer] || bufferOf(buffer).Detached() {
				panic(platform.Refusal("only an ArrayBuffer that is not detached can be transferred, and only once"))
			}
			moved[buffer] = true
			return true
		})
	}
	copied := c.value(value)
	for buffer := range moved {
		bufferOf(buffer).Detach()
	}
	return copied
}

func (c *copier) refuse(what string) *goja.Object {
	return c.platform.Refusal(what + " could not be cloned.")
}

func (c *copier) value(value goja.Value) goja.Value {
	original, ok := value.(*goja.Object)
	if _, isSymbol := value.(*goja.Symbol); isSymbol {
		panic(c.refuse("A symbol"))
	} else if !ok {
		return value
	}
	if copied := c.copies[original]; copied != nil {
		return copied
	}
	if c.depth++; c.depth > limits.CloneDepth {
		panic(c.tooDeep())
	}
	copied, fill := c.shell(original)
	if c.copies[original] = copied; fill != nil {
		fill(original, copied)
	}
	c.depth--
	return copied
}

// shell returns a copy of an object without what may refer back to it, and the
// function that adds that.
func (c *copier) shell(o *goja.Object) (copied *goja.Object, fill func(from, to *goja.Object)) {
	switch c.classify(o) {
	case tagObject:
		return c.NewObject(), c.properties
	case tagArray:
		return c.make("Array", o.Get("length")), c.properties
	case tagDate:
		return c.make("Date", c.call("Date", "getTime", o)), nil
	case tagRegExp:
		return c.make("RegExp", o.Get("source"), o.Get("flags")), nil
	case tagError:
		return c.newError(c.errorClass(o), goja.Undefined()), c.errorProperties
	case tagBoxed:
		return c.unbox(o).ToObject(c.Runtime), nil
	case tagMap:
		return c.make("Map"), c.entries
	case tagSet:
		return c.make("Set"), c.members
	case tagBuffer:
		return c.copyBuffer(o), nil
	case tagView:
		return c.copyView(o), nil
	}
	if !js.IsProxy(o) {
		copied = c.platform.Copy(o)
	}
	if copied == nil {
		panic(c.refuse(c.describe(o)))
	}
	return copied, nil
}
