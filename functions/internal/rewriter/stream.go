package rewriter

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/streams"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

// stream is a rewritten body. It works ahead of its reader by about one chunk,
// and hands over what it has before each wait, so that the start of a page is
// not held up by a slow origin or handler.
type stream struct {
	realm *js.Realm
	input loop.Source
	doc   *document

	reader  func(wire.Chunk) // waiting for output
	step    int              // the next of doc.steps
	busy    bool             // something will call work
	ending  bool             // the steps are the document's last
	over    bool             // there will be no more output
	failure goja.Value
}

func (*stream) Length() int64 { return web.UnknownLength }

// Failure is what a handler threw, for whoever reads the body to catch.
func (s *stream) Failure() goja.Value { return s.failure }

func (s *stream) Read(done func(wire.Chunk)) {
	s.reader = done
	s.deliver()
	s.start()
}

func (s *stream) Cancel() {
	s.reader, s.doc.out.ready = nil, nil
	s.stop(nil)
}

func (s *stream) stop(failure goja.Value) {
	if s.over {
		return
	}
	s.over, s.failure = true, failure
	s.input.Cancel()
	for _, waiting := range s.doc.out.queue {
		waiting.body.Cancel()
	}
}

func (s *stream) start() {
	if !s.busy && !s.over {
		s.busy = true
		s.resume()
	}
}

// resume goes on in a microtask, which keeps the stack flat and means that no
// handler runs inside another's call.
func (s *stream) resume() {
	s.realm.Later(func() {
		s.busy = false
		s.try(s.work)
		s.deliver()
	})
}

func (s *stream) try(fn func()) {
	if thrown := s.realm.Try(fn); thrown != nil {
		s.stop(thrown.Value())
	}
}

// work runs until it must wait for a handler, for input or for the reader.
func (s *stream) work() {
	d := s.doc
	for !s.over && !s.busy && len(d.out.ready) < wire.ChunkBytes {
		switch {
		case len(d.out.queue) > 0:
			s.read(d.out.queue[0].body, func(c wire.Chunk) { d.out.fill(c.Data, c.Last) })
		case s.step < len(d.steps):
			s.step++
			s.call(d.steps[s.step-1])
		case s.ending:
			s.over = true
		case !s.advance():
			return
		}
	}
}

// advance lists more steps or asks for input. It returns false if it is the reader's turn.
func (s *stream) advance() bool {
	d := s.doc
	clear(d.steps)
	d.steps, s.step = d.steps[:0], 0
	ok, err := d.next()
	switch s.realm.Must(err); {
	case ok:
	case d.tokens.Finished():
		s.ending = true
		d.finish()
	case len(d.out.ready) > 0:
		return false
	default:
		s.read(s.input, func(c wire.Chunk) { s.realm.Must(d.tokens.Feed(c.Data, c.Last)) })
	}
	return true
}

func (s *stream) call(step func() wait) {
	s.busy = true // the handler may itself read this stream
	pending := step()
	if s.busy = pending != nil; s.busy {
		pending(func(thrown goja.Value) {
			if thrown != nil {
				s.stop(thrown)
			}
			s.resume()
		})
	}
}

func (s *stream) read(source loop.Source, accept func(wire.Chunk)) {
	s.busy = true
	source.Read(func(chunk wire.Chunk) {
		if s.over {
			return
		}
		s.try(func() {
			if chunk.Error == "" {
				accept(chunk)
			} else if failure := streams.Failure(source); failure != nil {
				panic(failure)
			} else {
				panic(s.realm.NewTypeError("%s", chunk.Error))
			}
		})
		s.resume()
	})
}

func (s *stream) deliver() {
	ready, done := s.doc.out.ready, s.reader
	if done == nil || len(ready) == 0 && !s.over {
		return
	}
	s.reader = nil
	if s.failure != nil && len(ready) == 0 {
		done(wire.Chunk{Error: loop.Clip("HTMLRewriter failed: " + s.realm.Describe(s.failure))})
		return
	}
	n := min(len(ready), wire.ChunkBytes)
	if s.doc.out.ready = ready[n:]; n == len(ready) {
		s.doc.out.ready = nil // the reader keeps those bytes
	}
	done(wire.Chunk{Data: ready[:n:n], Last: s.over && s.failure == nil && n == len(ready)})
}
