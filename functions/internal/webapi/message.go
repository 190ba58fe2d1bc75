package webapi

import (
	"bytes"
	"unsafe"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
)

// message is what a Request and a Response have in common.
type message struct {
	headers *headers
	body    *stream // nil if there is none
}

// setBody gives m a body from a BodyInit, and the content type that it implies.
func (s *Scope) setBody(m *message, init goja.Value) {
	if b := js.As[stream](s.Realm, init); b != nil {
		s.requireUnused(b)
		m.body = b
	} else if data, ok := s.Bytes(init); ok {
		m.body = newStream(loop.Bytes(bytes.Clone(data)))
	} else if params := js.As[searchParams](s.Realm, init); params != nil {
		m.setText(params.String(), "application/x-www-form-urlencoded;charset=UTF-8")
	} else {
		m.setText(init.String(), "text/plain;charset=UTF-8")
	}
}

func (m *message) setText(text, contentType string) {
	m.body = newStream(loop.Bytes(unsafe.Slice(unsafe.StringData(text), len(text)))) //nolint:gosec // a source only reads
	if !m.headers.fields.Has("content-type") {
		m.headers.fields.Add("content-type", contentType)
	}
}

func (s *Scope) cloneMessage(m *message) message {
	twin := message{headers: &headers{fields: m.headers.snapshot(), immutable: m.headers.immutable}}
	if m.body != nil {
		ours, theirs := loop.Tee(s.take(m.body))
		m.body, twin.body = newStream(ours), newStream(theirs)
	}
	return twin
}

// defineMessage gives a class its headers and the Body mixin.
func defineMessage[T any](s *Scope, c *js.Class[T], of func(*T) *message) {
	c.Getter("headers", func(this *T) any {
		h := of(this).headers
		if h.object == nil {
			h.object = s.headers().Wrap(h)
		}
		return h.object
	})
	c.Getter("body", func(this *T) any {
		b := of(this).body
		if b == nil {
			return nil
		}
		if b.object == nil {
			b.object = s.streams().Wrap(b)
		}
		return b.object
	})
	c.Getter("bodyUsed", func(this *T) any { return of(this).body.used() })

	reader := func(method string, convert func([]byte) goja.Value) {
		c.Method(method, func(this *T, _ js.Call) goja.Value { return s.consume(of(this).body, convert) })
	}
	reader("arrayBuffer", func(data []byte) goja.Value { return s.ToValue(s.NewArrayBuffer(data)) })
	reader("bytes", s.NewUint8Array)
	reader("text", s.bodyText)
	reader("json", func(data []byte) goja.Value { return s.JSON("parse", s.bodyText(data)) })
	for _, method := range []string{"blob", "formData"} {
		c.Method(method, func(*T, js.Call) goja.Value {
			return s.Promise(func(js.Settle) { panic(s.NewTypeError("%s() is not supported: use text() or bytes()", method)) })
		})
	}
}

func (s *Scope) consume(b *stream, convert func([]byte) goja.Value) goja.Value {
	return s.Promise(func(settle js.Settle) {
		source := s.take(b)
		if source == nil {
			source = loop.Bytes(nil)
		}
		loop.ReadAll(source, func(data []byte, err error) {
			settle(func() goja.Value {
				s.Must(err)
				if data == nil {
					data = []byte{}
				}
				return convert(data)
			})
		})
	})
}

// bodyText decodes bytes that nothing else refers to, so valid text is not copied.
func (s *Scope) bodyText(data []byte) goja.Value {
	data = repairUTF8(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	return s.ToValue(unsafe.String(unsafe.SliceData(data), len(data))) //nolint:gosec // data never changes again
}
