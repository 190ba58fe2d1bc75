package webapi

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/streams"
)

// message is what a Request and a Response have in common.
type message struct {
	headers *headers
	body    *Body
	cf      properties
}

// messageOf returns the message of a Request or a Response, or nil for any other value.
func (s *Scope) messageOf(value goja.Value) *message {
	if r := js.As[request](s.Realm, value); r != nil {
		return &r.message
	}
	if r := js.As[response](s.Realm, value); r != nil {
		return &r.message
	}
	return nil
}

// choice returns a member of init that must be one of two words, or fallback if it is missing.
func (s *Scope) choice(init goja.Value, name, fallback, one, other string) string {
	value := s.Option(init, name)
	if value == nil {
		return fallback
	}
	word := strings.ToLower(value.String())
	if word != one && word != other {
		panic(s.NewTypeError("Invalid %s value %.40q: it must be %q or %q", name, word, one, other))
	}
	return word
}

// setBody gives m a body from a BodyInit, and the content type that it implies.
func (s *Scope) setBody(m *message, init goja.Value) {
	if stream := s.streamOf(init); stream != nil {
		m.body = &Body{stream: stream}
		s.requireUnused(m.body)
	} else if params := js.As[searchParams](s.Realm, init); params != nil {
		m.setText(params.String(), "application/x-www-form-urlencoded;charset=UTF-8")
	} else if form := js.As[formData](s.Realm, init); form != nil {
		data, contentType := s.encodeFormData(form)
		m.body = newBody(loop.Bytes(data))
		m.implyType(contentType)
	} else if source := s.binarySource(init); source != nil {
		m.body = newBody(source)
	} else {
		m.setText(init.String(), "text/plain;charset=UTF-8")
	}
	if b := js.As[blob](s.Realm, init); b != nil && b.mediaType != "" {
		m.implyType(b.mediaType)
	}
}

// streamOf returns the stream that a BodyInit is, or that reads it if it is an
// async iterable or a generator. It returns nil for anything else.
func (s *Scope) streamOf(init goja.Value) *streams.Readable {
	object, ok := init.(*goja.Object)
	if stream := js.As[streams.Readable](s.Realm, init); stream != nil || !ok {
		return stream
	}
	if js.IsNullish(object.GetSymbol(goja.SymAsyncIterator)) && !s.IsIterator(object) {
		return nil
	}
	return s.streams.From(init)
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
	twin := message{headers: &headers{fields: m.headers.snapshot(), immutable: m.headers.immutable}, cf: s.copyCF(m.cf)}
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
	c.Getter("cf", func(this *T) any { return s.cf(&of(this).cf) })
	contentType := func(this *T) string { return strings.Join(of(this).headers.values("content-type"), ", ") }
	DefineBody(s, c, func(this *T) *Body { return of(this).body }, contentType)
	c.Method("formData", func(this *T, _ js.Call) goja.Value {
		return s.consume(of(this).body, func(data []byte) goja.Value { return s.parseFormData(data, contentType(this)) })
	})
}

// TakeBody spends the body of a Request or a Response, which is nil if it has none.
func (s *Scope) TakeBody(value goja.Value) loop.Source {
	m := s.messageOf(value)
	if m == nil {
		panic(s.NewTypeError("a Request or a Response was expected"))
	}
	return s.take(m.body)
}
