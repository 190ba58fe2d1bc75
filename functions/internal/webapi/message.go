package webapi

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/streams"
)

// message is what a Request and a Response have in common.
type message struct {
	headers *headers
	body    *Body
}

// setBody gives m a body from a BodyInit, and the content type that it implies.
func (s *Scope) setBody(m *message, init goja.Value) {
	if stream := js.As[streams.Readable](s.Realm, init); stream != nil {
		m.body = &Body{stream: stream}
		s.requireUnused(m.body)
	} else if params := js.As[searchParams](s.Realm, init); params != nil {
		m.setText(params.String(), "application/x-www-form-urlencoded;charset=UTF-8")
	} else if source := s.binarySource(init); source != nil {
		m.body = newBody(source)
	} else {
		m.setText(init.String(), "text/plain;charset=UTF-8")
	}
	if b := js.As[blob](s.Realm, init); b != nil && b.mediaType != "" {
		m.implyType(b.mediaType)
	}
}

func (m *message) setText(text, contentType string) {
	m.body = newBody(textSource(text))
	m.implyType(contentType)
}

func (m *message) implyType(contentType string) {
	if !m.headers.fields.Has("content-type") {
		m.headers.fields.Add("content-type", contentType)
	}
}

func (s *Scope) cloneMessage(m *message) message {
	twin := message{headers: &headers{fields: m.headers.snapshot(), immutable: m.headers.immutable}}
	if m.body != nil {
		m.body, twin.body = s.split(m.body)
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
	DefineBody(s, c, func(this *T) *Body { return of(this).body }, func(this *T) string {
		return strings.Join(of(this).headers.values("content-type"), ", ")
	})
	c.Method("formData", func(*T, js.Call) goja.Value {
		return s.Promise(func(js.Settle) { panic(s.NewTypeError("formData() is not supported: use text() or bytes()")) })
	})
}
