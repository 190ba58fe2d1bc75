package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// drain is a script's stream as a body.
type drain struct {
	stream  *Readable
	length  int64
	text    bool // a string will do for a chunk
	unsent  []byte
	failure goja.Value
}

func (d *drain) Length() int64       { return d.length }
func (d *drain) Failure() goja.Value { return d.failure }

func (d *drain) Cancel() {
	d.unsent = nil
	d.stream.abandon(d.stream.api.NewError("Error", "the stream's reader wants no more of it"))
}

func (d *drain) Read(done func(wire.Chunk)) {
	if d.failure == nil && len(d.unsent) == 0 && d.stream.state != closed {
		// Going on in a microtask keeps the stack flat, however many chunks are empty.
		d.stream.read(func(outcome state, value goja.Value) {
			d.accept(outcome, value)
			d.stream.api.Later(func() { d.Read(done) })
		})
		return
	}
	// Small chunks that are ready travel together.
	for d.failure == nil && len(d.unsent) < wire.ChunkBytes/2 && !d.stream.empty() {
		d.stream.read(d.accept)
	}
	if len(d.unsent) == 0 && d.failure != nil {
		done(wire.Chunk{Error: loop.Clip("the body's stream failed: " + d.stream.api.Describe(d.failure))})
		return
	}
	n := min(len(d.unsent), wire.ChunkBytes)
	chunk := wire.Chunk{Data: d.unsent[:n:n], Last: n == len(d.unsent) && d.stream.state == closed && d.failure == nil}
	if d.unsent = d.unsent[n:]; len(d.unsent) == 0 {
		d.unsent = nil
	}
	done(chunk)
}

// accept copies a chunk at once, since its writer may use the memory again.
func (d *drain) accept(outcome state, value goja.Value) {
	a := d.stream.api
	if outcome == errored {
		d.failure = value
	}
	if outcome != open {
		return
	}
	thrown := a.Try(func() {
		data, ok := a.Bytes(value)
		if !ok && d.text && goja.IsString(value) {
			data = []byte(value.String())
		} else if !ok {
			panic(a.NewTypeError("This ReadableStream did not return bytes."))
		}
		d.unsent = append(d.unsent, data...)
	})
	if thrown != nil {
		d.failure = thrown.Value()
		d.stream.abandon(d.failure)
	}
}
