package webapi

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/streams"
)

type encoderStream struct {
	ends *streams.Transform
	half goja.String // of a surrogate pair that the next chunk may finish
}

func (s *Scope) encoderStreamClass(name string) *js.Class[encoderStream] {
	c := js.NewClass(s.Realm, name, func(js.Call) *encoderStream {
		e := &encoderStream{half: goja.StringFromUTF16(nil)}
		encode := func(text goja.String) goja.Value {
			if text.Length() == 0 {
				return nil
			}
			return s.NewUint8Array([]byte(text.String()))
		}
		e.ends = s.streams.NewTransform(
			func(chunk goja.Value) goja.Value { return encode(e.next(s.jsString(chunk))) },
			func() goja.Value { return encode(e.half) },
		)
		return e
	})
	c.Getter("encoding", func(*encoderStream) any { return "utf-8" })
	streams.DefineEnds(c, func(e *encoderStream) *streams.Transform { return e.ends })
	return c
}

// jsString converts a value to a string, and keeps any lone surrogates.
func (s *Scope) jsString(value goja.Value) goja.String {
	if text, ok := value.(goja.String); ok {
		return text
	}
	return s.ToValue(value.String()).(goja.String)
}

// next returns the text that can be encoded now, and keeps the rest.
func (e *encoderStream) next(text goja.String) goja.String {
	const surrogateMask, highSurrogate = 0xFC00, 0xD800
	text = e.half.Concat(text)
	whole := text.Length()
	if whole > 0 && text.CharAt(whole-1)&surrogateMask == highSurrogate {
		whole--
	}
	e.half = text.Substring(whole, text.Length())
	return text.Substring(0, whole)
}

type decoderStream struct {
	*decoder
	ends *streams.Transform
}

func (s *Scope) decoderStreamClass(name string) *js.Class[decoderStream] {
	c := js.NewClass(s.Realm, name, func(call js.Call) *decoderStream {
		d := s.newDecoder(call)
		decode := func(data []byte, more bool) goja.Value {
			if text := s.decode(d, data, more); text != "" {
				return s.ToValue(text)
			}
			return nil
		}
		return &decoderStream{d, s.streams.NewTransform(
			func(chunk goja.Value) goja.Value { return decode(s.encoded(chunk), true) },
			func() goja.Value { return decode(nil, false) },
		)}
	})
	defineDecoder(c, func(d *decoderStream) *decoder { return d.decoder })
	streams.DefineEnds(c, func(d *decoderStream) *streams.Transform { return d.ends })
	return c
}
