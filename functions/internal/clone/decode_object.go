package clone

import (
	"slices"
	"strconv"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

func (d *decoder) object(kind tag) *goja.Object {
	d.depth++
	d.require(d.depth <= limits.CloneDepth)
	place := len(d.seen)
	d.seen = append(d.seen, nil)
	o, fill := d.shell(kind)
	if d.seen[place] = o; fill != nil {
		fill(o)
	}
	d.depth--
	return o
}

// shell makes an object without what may refer back to it, which fill adds.
func (d *decoder) shell(kind tag) (o *goja.Object, fill func(*goja.Object)) {
	switch kind {
	case tagObject:
		return d.NewObject(), d.properties
	case tagArray:
		return d.NewArray(), d.array
	case tagDate:
		return d.make("Date", d.primitive()), nil
	case tagRegExp:
		return d.make("RegExp", d.primitive(), d.primitive()), nil
	case tagError:
		return d.newError(d.text(), d.primitive()), d.errorProperties
	case tagBoxed:
		return d.primitive().ToObject(d.Runtime), nil
	case tagMap:
		return d.make("Map"), d.entries
	case tagSet:
		return d.make("Set"), d.members
	case tagBuffer:
		return d.ToValue(d.NewArrayBuffer(append([]byte{}, d.bytes()...))).ToObject(d.Runtime), nil
	case tagView:
		return d.view(), nil
	}
	d.require(kind == tagForeign && d.unpack != nil)
	return d.unpack(d.value()), nil
}

func (d *decoder) properties(o *goja.Object) {
	for range d.count() {
		define(o, d.text(), d.value(), true)
	}
}

func (d *decoder) errorProperties(o *goja.Object) {
	for range d.count() {
		define(o, d.text(), d.value(), d.primitive().ToBoolean())
	}
}

func (d *decoder) array(o *goja.Object) {
	length, dense := d.count(), d.count()
	for i := range dense {
		define(o, strconv.Itoa(i), d.value(), true)
	}
	if d.properties(o); length != dense {
		js.Check(o.Set("length", length))
	}
}

func (d *decoder) entries(o *goja.Object) {
	for range d.count() {
		d.call("Map", "set", o, d.value(), d.value())
	}
}

func (d *decoder) members(o *goja.Object) {
	for range d.count() {
		d.call("Set", "add", o, d.value())
	}
}

func (d *decoder) view() *goja.Object {
	class := d.text()
	d.require(slices.Contains([]string{
		"DataView", "Int8Array", "Uint8Array", "Uint8ClampedArray", "Int16Array", "Uint16Array", "Int32Array",
		"Uint32Array", "Float32Array", "Float64Array", "BigInt64Array", "BigUint64Array",
	}, class))
	buffer, ok := d.value().(*goja.Object)
	d.require(ok && js.IsBuffer(buffer))
	return d.make(class, buffer, d.primitive(), d.primitive())
}
