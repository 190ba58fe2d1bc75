package clone

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// Unpack makes an object again from the value that a Pack gave for it.
type Unpack func(goja.Value) *goja.Object

// decoder trusts nothing: the bytes may be from another script's runner.
type decoder struct {
	language
	unpack Unpack
	in     []byte
	seen   []*goja.Object // nil while one is being made from its parts
	depth  int
}

// Decode returns the value that Encode made data of, and keeps no part of data.
// It throws an Error if data is anything else.
func Decode(r *js.Realm, data []byte) goja.Value { return DecodeWith(r, data, nil) }

// DecodeWith undoes EncodeWith.
func DecodeWith(r *js.Realm, data []byte, unpack Unpack) goja.Value {
	d := &decoder{language: language{r}, unpack: unpack, in: data}
	if written := d.take(1)[0]; written != version {
		panic(r.NewError("Error", "a serialized value is in format %d, and this version of ledge reads format %d", written, version))
	}
	value := d.value()
	d.require(len(d.in) == 0)
	return value
}

func (d *decoder) require(sound bool) {
	if !sound {
		panic(d.NewError("Error", "a serialized value is damaged"))
	}
}

func (d *decoder) take(n int) []byte {
	d.require(n <= len(d.in))
	taken := d.in[:n]
	d.in = d.in[n:]
	return taken
}

func (d *decoder) count() int {
	n, size := binary.Uvarint(d.in)
	d.require(size > 0 && n <= math.MaxUint32)
	d.take(size)
	return int(n)
}

func (d *decoder) bytes() []byte { return d.take(d.count()) }
func (d *decoder) text() string  { return string(d.bytes()) }

func (d *decoder) value() goja.Value {
	switch kind := tag(d.take(1)[0]); kind {
	case tagUndefined:
		return goja.Undefined()
	case tagNull:
		return goja.Null()
	case tagFalse, tagTrue:
		return d.ToValue(kind == tagTrue)
	case tagInteger:
		n, size := binary.Varint(d.in)
		d.require(size > 0)
		d.take(size)
		return d.ToValue(n)
	case tagFloat:
		return d.ToValue(math.Float64frombits(binary.LittleEndian.Uint64(d.take(8))))
	case tagBigInt:
		n, ok := new(big.Int).SetString(d.text(), 16)
		d.require(ok)
		return d.ToValue(n)
	case tagUTF8:
		return d.ToValue(d.text())
	case tagUTF16:
		return d.utf16()
	case tagSeen:
		n := d.count()
		d.require(n < len(d.seen) && d.seen[n] != nil)
		return d.seen[n]
	default:
		return d.object(kind)
	}
}

func (d *decoder) utf16() goja.Value {
	data := d.bytes()
	d.require(len(data)%2 == 0)
	return js.FromUTF16(data)
}

func (d *decoder) primitive() goja.Value {
	d.require(len(d.in) > 0 && tag(d.in[0]) < tagSeen)
	return d.value()
}
