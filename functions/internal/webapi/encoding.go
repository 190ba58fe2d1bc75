package webapi

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/unicode"

	"github.com/ledgestore/ledge/functions/internal/js"
)

const byteOrderMark = "\uFEFF"

// repairUTF8 replaces what is invalid in data as the Encoding Standard does.
func repairUTF8(data []byte) []byte {
	if !utf8.Valid(data) {
		data, _ = unicode.UTF8.NewDecoder().Bytes(data) // it replaces, and never fails
	}
	return data
}

func validText(data []byte) string { return string(repairUTF8(data)) }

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
	fatal, ignoreBOM bool
	begun            bool   // the stream is past where a byte order mark can be
	partial          []byte // the start of a character that the next call finishes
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
	if label := call.Argument(0); !goja.IsUndefined(label) && !isUTF8Label(label.String()) {
		panic(s.NewError("RangeError", "the encoding %.40q is not supported; only UTF-8 is", label.String()))
	}
	return &decoder{fatal: s.Flag(call.Argument(1), "fatal"), ignoreBOM: s.Flag(call.Argument(1), "ignoreBOM")}
}

func defineDecoder[T any](c *js.Class[T], of func(*T) *decoder) {
	c.Getter("encoding", func(*T) any { return "utf-8" })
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
	if data = d.next(data, more); d.fatal && !utf8.Valid(data) {
		panic(s.NewTypeError("the data is not valid UTF-8"))
	}
	return string(repairUTF8(data))
}

func isUTF8Label(label string) bool {
	switch strings.ToLower(strings.Trim(label, asciiSpace)) {
	case "utf-8", "utf8", "unicode-1-1-utf-8", "unicode11utf8", "unicode20utf8", "x-unicode20utf8":
		return true
	}
	return false
}

// next returns the bytes that can be decoded now, and keeps the rest.
func (d *decoder) next(data []byte, more bool) []byte {
	if d.partial != nil {
		data, d.partial = slices.Concat(d.partial, data), nil
	}
	for i := max(0, len(data)-utf8.UTFMax+1); more && i < len(data); i++ {
		if !utf8.FullRune(data[i:]) {
			data, d.partial = data[:i], bytes.Clone(data[i:])
		}
	}
	atStart := !d.begun
	d.begun = more && (d.begun || len(data) > 0)
	if atStart && !d.ignoreBOM {
		return bytes.TrimPrefix(data, []byte(byteOrderMark))
	}
	return data
}
