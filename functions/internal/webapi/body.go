package webapi

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
)

// Body is bytes that a script can read once. A nil Body is a missing one.
type Body = stream

// NewBody returns the body that reads source, or nil if there is no source.
func (s *Scope) NewBody(source loop.Source) *Body { return newStream(source) }

// NewStream returns a ReadableStream of source.
func (s *Scope) NewStream(source loop.Source) goja.Value { return s.streams().Wrap(newStream(source)) }

// Source spends a string, buffer, view, Blob or ReadableStream. It returns nil for anything else.
func (s *Scope) Source(value goja.Value) loop.Source {
	if _, ok := s.Bytes(value); !ok && !goja.IsString(value) && js.As[stream](s.Realm, value) == nil {
		return nil
	}
	m := message{headers: &headers{}}
	s.setBody(&m, value)
	return s.take(m.body)
}

// DefineBody gives a class body, bodyUsed and the methods that read a body whole.
func DefineBody[T any](s *Scope, c *js.Class[T], of func(*T) *Body, contentType func(*T) string) {
	defineMessage(s, c, func(this *T) *message { return &message{body: of(this)} })
}
