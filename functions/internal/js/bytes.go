package js

import (
	"encoding/binary"
	"reflect"

	"github.com/dop251/goja"
)

// Bytes returns the memory behind an ArrayBuffer or a view of one. The script
// can change it whenever it next runs.
func (r *Realm) Bytes(value goja.Value) (data []byte, ok bool) {
	object, ok := value.(*goja.Object)
	if !ok {
		return nil, false
	}
	if IsBuffer(object) {
		return object.Export().(goja.ArrayBuffer).Bytes(), true
	}
	if !r.IsView(object) {
		return nil, false
	}
	if object.Get("byteLength").ToInteger() > 0 { // a detached view has nothing to export
		r.Must(r.Runtime.ExportTo(object, &data))
	}
	return data, true
}

// IsView reports whether value is a typed array or a DataView.
func (r *Realm) IsView(value goja.Value) bool {
	view, err := r.isView(nil, value)
	Check(err)
	return view.ToBoolean()
}

// IsBuffer reports whether object is an ArrayBuffer.
func IsBuffer(object *goja.Object) bool {
	return object.ExportType() == reflect.TypeFor[goja.ArrayBuffer]()
}

// NewBuffer hands data over to the script, as an ArrayBuffer.
func (r *Realm) NewBuffer(data []byte) goja.Value { return r.ToValue(r.NewArrayBuffer(data)) }

// NewUint8Array hands data over to the script.
func (r *Realm) NewUint8Array(data []byte) goja.Value {
	return r.Construct(r.Get("Uint8Array"), r.NewBuffer(data))
}

// AppendUTF16 appends a string's code units, little-endian. Unlike UTF-8, they keep lone surrogates.
func AppendUTF16(data []byte, text goja.String) []byte {
	for i := range text.Length() {
		data = binary.LittleEndian.AppendUint16(data, text.CharAt(i))
	}
	return data
}

// FromUTF16 undoes AppendUTF16. It ignores an odd last byte.
func FromUTF16(data []byte) goja.String {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return goja.StringFromUTF16(units)
}
