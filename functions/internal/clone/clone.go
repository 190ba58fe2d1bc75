// Package clone is the HTML Standard's structured clone, within one realm.
package clone

import (
	"math/big"
	"reflect"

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
	*js.Realm
	platform Platform
	copies   map[*goja.Object]*goja.Object // so that cycles and sharing survive
	depth    int
}

// Value returns a deep copy of value. The ArrayBuffers in transfer, which may
// be nil, are detached if that succeeds.
func Value(r *js.Realm, platform Platform, value, transfer goja.Value) goja.Value {
	c := &copier{Realm: r, platform: platform, copies: map[*goja.Object]*goja.Object{}}
	moved := map[*goja.Object]bool{}
	if transfer != nil {
		r.ForOf(transfer, func(item goja.Value) bool {
			buffer, ok := item.(*goja.Object)
			if !ok || !isBuffer(buffer) || moved[buffer] || bufferOf(buffer).Detached() {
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

func isBuffer(o *goja.Object) bool { return o.ExportType() == reflect.TypeFor[goja.ArrayBuffer]() }

func bufferOf(o *goja.Object) goja.ArrayBuffer { return o.Export().(goja.ArrayBuffer) }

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
		panic(c.NewError("RangeError", "objects nested more than %d deep cannot be cloned", limits.CloneDepth))
	}
	copied, fill := c.shell(original)
	if c.copies[original] = copied; fill != nil {
		fill(original, copied)
	}
	c.depth--
	return copied
}

// shell returns a copy of an object without what may refer back to it, and the
// function that adds that. It goes by what the object is, not by its prototype.
func (c *copier) shell(o *goja.Object) (copied *goja.Object, fill func(from, to *goja.Object)) {
	exports := o.ExportType()
	if exports == reflect.TypeFor[goja.Proxy]() {
		panic(c.refuse("A Proxy"))
	}
	if _, ok := goja.AssertFunction(o); ok {
		panic(c.refuse("A function"))
	}
	switch class := o.ClassName(); {
	case class == "Array":
		return c.make("Array", o.Get("length")), c.properties
	case class == "Date":
		return c.make("Date", c.call("Date", "getTime", o)), nil
	case class == "RegExp":
		return c.make("RegExp", o.Get("source"), o.Get("flags")), nil
	case class == "Error":
		return c.errorShell(o), c.errorProperties
	case class == "Boolean", class == "Number", class == "String":
		return c.call(class, "valueOf", o).ToObject(c.Runtime), nil
	case exports == reflect.TypeFor[*big.Int]():
		return c.call("BigInt", "valueOf", o).ToObject(c.Runtime), nil
	case exports == reflect.TypeFor[[][2]any]():
		return c.make("Map"), c.entries
	case exports == reflect.TypeFor[[]any]():
		return c.make("Set"), c.members
	case isBuffer(o):
		return c.copyBuffer(o), nil
	case c.IsView(o):
		return c.copyView(o), nil
	case c.IsNative(o):
		if copied = c.platform.Copy(o); copied != nil {
			return copied, nil
		}
	case exports == reflect.TypeFor[map[string]any]() && !c.isOpaque(o):
		return c.NewObject(), c.properties
	}
	panic(c.refuse(c.call("Object", "toString", o).String()))
}

// isOpaque knows the objects with hidden state that goja does not tell from plain ones.
func (c *copier) isOpaque(o *goja.Object) bool {
	tag := o.GetSymbol(goja.SymToStringTag)
	if !goja.IsString(tag) {
		return false
	}
	return tag.String() == "WeakMap" || tag.String() == "WeakSet" || c.IsIterator(o)
}

func (c *copier) make(class string, args ...goja.Value) *goja.Object {
	return c.Construct(c.Get(class), args...)
}

// call uses a class's own method, whatever a subclass has put in its place.
func (c *copier) call(class, method string, this *goja.Object, args ...goja.Value) goja.Value {
	return c.Invoke(c.Option(c.Option(c.Get(class), "prototype"), method), this, args...)
}
