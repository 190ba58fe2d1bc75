package webapi

import (
	"bytes"
	"unsafe"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/streams"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Body is bytes that a script can read once. It is a bare source until a script
// asks for it as a stream. A nil Body is a missing one.
type Body struct {
	source loop.Source // nil once taken, or once stream has it
	stream *streams.Readable

	failure goja.Value // why its fetch was aborted, if it was
	clones  []*Body    // what it was split into, which fail with it
	read    func()     // if set, hears that it has been read whole
}

// NewBody returns the body that reads source, or nil if there is no source.
func (*Scope) NewBody(source loop.Source) *Body { return newBody(source) }

func newBody(source loop.Source) *Body {
	if source == nil {
		return nil
	}
	return &Body{source: source}
}

// NewStream returns a ReadableStream of source.
func (s *Scope) NewStream(source loop.Source) goja.Value {
	return s.streams.FromSource(source).Object()
}

// Source spends a string, a buffer, a view, a Blob or what is left of a
// ReadableStream. It returns nil for anything else.
func (s *Scope) Source(value goja.Value) loop.Source {
	if goja.IsString(value) {
		return textSource(value.String())
	}
	if stream := js.As[streams.Readable](s.Realm, value); stream != nil {
		return stream.Take()
	}
	return s.binarySource(value)
}

func (s *Scope) binarySource(value goja.Value) loop.Source {
	if b := js.As[blob](s.Realm, value); b != nil {
		return loop.Bytes(b.data)
	}
	if data, ok := s.Bytes(value); ok {
		return loop.Bytes(bytes.Clone(data))
	}
	return nil
}

func textSource(text string) loop.Source { return loop.Bytes(textBytes(text)) }

// textBytes returns bytes that must not be written to.
func textBytes(text string) []byte {
	return unsafe.Slice(unsafe.StringData(text), len(text)) //nolint:gosec // its callers only read
}

func (b *Body) used() bool {
	return b != nil && b.source == nil && (b.stream == nil || b.stream.Disturbed())
}

func (b *Body) isEmpty() bool {
	return b.source != nil && b.source.Length() == 0 || b.stream != nil && b.stream.Length() == 0
}

func (s *Scope) requireUnused(b *Body) {
	if b.used() {
		panic(s.NewTypeError("Body has already been used. It can be used only once: call clone() first to use it twice."))
	}
	if b != nil && b.stream != nil && b.stream.Locked() {
		panic(s.NewTypeError("This ReadableStream is currently locked to a reader."))
	}
}

// take spends a body. A missing one gives nil, and can be taken again.
func (s *Scope) take(b *Body) (source loop.Source) {
	switch s.requireUnused(b); {
	case b == nil:
	case b.stream != nil:
		source = b.stream.Take()
	default:
		source, b.source = b.source, nil
	}
	return source
}

// export spends a body by sending it to the server.
func (s *Scope) export(t *loop.Task, b *Body) wire.Body {
	ref, err := t.Export(s.take(b))
	s.Must(err)
	return ref
}

// split spends a body and returns two with its bytes.
func (s *Scope) split(b *Body) (*Body, *Body) {
	left, right := &Body{failure: b.failure}, &Body{failure: b.failure}
	if s.requireUnused(b); b.stream != nil && !b.stream.Untouched() {
		left.stream, right.stream = b.stream.Tee()
	} else {
		left.source, right.source = loop.Tee(s.take(b))
	}
	b.clones = []*Body{left, right}
	return left, right
}

// failBody makes reads of a body, now or later, fail with reason.
func (s *Scope) failBody(b *Body, reason goja.Value) {
	if b == nil {
		return
	}
	if b.failure = reason; b.stream != nil {
		b.stream.Fail(reason)
	}
	for _, clone := range b.clones {
		s.failBody(clone, reason)
	}
}

func (s *Scope) asStream(b *Body) *streams.Readable {
	if b.source != nil {
		if b.source, b.stream = nil, s.streams.FromSource(b.source); b.failure != nil {
			b.stream.Fail(b.failure)
		}
	} else if b.stream == nil { // spent already, which its stream must show
		b.stream = s.streams.FromSource(loop.Bytes(nil))
		b.stream.Take()
	}
	return b.stream
}
