package webapi

import (
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/charset"
	"github.com/ledgestore/ledge/functions/internal/js"
)

func validText(data []byte) string { return string(charset.RepairUTF8(data)) }

type encoder struct{}

func (s *Scope) encoderClass(name string) *js.Class[encoder] {
	c := js.NewClass(s.Realm, name, func(js.Call) *encoder { return &encoder{} })
	c.Getter("encoding", func(*encoder) any { return "utf-8" })
	c.Method("encode", func(_ *encoder, call js.Call) goja.Value {
		if text := call.Argument(0); !goja.IsUndefined(text) {
			return s.NewUint8Array([]byte(text.String()))
		}
		return s.NewUint8Array([]byte{})
	})
	c.Method("encodeInto", s.encodeInto)
	return c
}

func (s *Scope) encodeInto(_ *encoder, call js.Call) goja.Value {
	text := s.Text(call, 0)
	room, ok := s.Bytes(call.Argument(1))
	if !ok {
		panic(s.NewTypeError("encodeInto needs a Uint8Array to write to"))
	}
	read, written := 0, 0
	for _, r := range text {
		if utf8.RuneLen(r) > len(room)-written {
			break
		}
		read, written = read+utf16.RuneLen(r), written+utf8.EncodeRune(room[written:], r)
	}
	result := s.NewObject()
	js.Check(result.Set("read", read))
	js.Check(result.Set("written", written))
	return result
}

type decoder struct {
	*charset.Decoder
	fatal, ignoreBOM bool
}

func (s *Scope) decoderClass(name string) *js.Class[decoder] {
	c := js.NewClass(s.Realm, name, s.newDecoder)
	defineDecoder(c, func(d *decoder) *decoder { return d })
	c.Method("decode", func(d *decoder, call js.Call) goja.Value {
		more := s.Flag(call.Argument(1), "stream")
		var data []byte
		if input := call.Argument(0); !goja.IsUndefined(input) {
			data = s.encoded(input)
		}
		return s.ToValue(s.decode(d, data, more))
	})
	return c
}

func (s *Scope) newDecoder(call js.Call) *decoder {
	label := "utf-8"
	if given := call.Argument(0); !goja.IsUndefined(given) {
		label = given.String()
	}
	d := &decoder{fatal: s.Flag(call.Argument(1), "fatal"), ignoreBOM: s.Flag(call.Argument(1), "ignoreBOM")}
	if d.Decoder = charset.NewDecoder(label, d.ignoreBOM); d.Decoder == nil {
		panic(s.NewError("RangeError", "%.40q is not a valid encoding", label))
	}
	return d
}

func defineDecoder[T any](c *js.Class[T], of func(*T) *decoder) {
	c.Getter("encoding", func(this *T) any { return of(this).Name })
	c.Getter("fatal", func(this *T) any { return of(this).fatal })
	c.Getter("ignoreBOM", func(this *T) any { return of(this).ignoreBOM })
}

func (s *Scope) encoded(input goja.Value) []byte {
	data, ok := s.Bytes(input)
	if !ok {
		panic(s.NewTypeError("only an ArrayBuffer or a view of one can be decoded"))
	}
	return data
}

func (s *Scope) decode(d *decoder, data []byte, more bool) string {
	text, valid := d.Decode(data, more)
	if d.fatal && !valid {
		panic(s.NewTypeError("the data is not valid %s", d.Name))
	}
	return text
}
