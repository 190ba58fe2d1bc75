package webapi

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// stream is a ReadableStream: a source that can be taken once.
type stream struct {
	source loop.Source // nil once taken
	object *goja.Object
}

func newStream(source loop.Source) *stream {
	if source == nil {
		return nil
	}
	return &stream{source: source}
}

func (b *stream) used() bool { return b != nil && b.source == nil }

func (b *stream) isEmpty() bool { return b.source != nil && b.source.Length() == 0 }

func (s *Scope) requireUnused(b *stream) {
	if b.used() {
		panic(s.NewTypeError("Body has already been used. It can be used only once: call clone() first to use it twice."))
	}
}

// take spends a body. A missing one gives nil, and can be taken again.
func (s *Scope) take(b *stream) (source loop.Source) {
	if s.requireUnused(b); b != nil {
		source, b.source = b.source, nil
	}
	return source
}

// export spends a body by sending it to the server.
func (s *Scope) export(t *loop.Task, b *stream) wire.Body {
	ref, err := t.Export(s.take(b))
	s.Must(err)
	return ref
}

func (s *Scope) streamClass(name string) *js.Class[stream] {
	unsupported := func(what string) *goja.Object {
		return s.NewTypeError("%s is not supported: pass a body on whole, or read it with text(), json(), bytes() or arrayBuffer()", what)
	}
	c := js.NewClass(s.Realm, name, func(js.Call) *stream { panic(unsupported("new ReadableStream()")) })
	c.Getter("locked", func(b *stream) any { return b.used() })
	c.Method("cancel", func(b *stream, _ js.Call) goja.Value {
		return s.Promise(func(settle js.Settle) {
			s.take(b).Cancel()
			settle(goja.Undefined)
		})
	})
	for _, method := range []string{"getReader", "pipeThrough", "pipeTo", "tee", "values"} {
		c.Action(method, func(*stream, js.Call) { panic(unsupported("ReadableStream." + method + "()")) })
	}
	c.Alias(goja.SymAsyncIterator, "values")
	return c
}
