package loop

import (
	"slices"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Tee splits an unread source in two. What one branch has read waits in memory
// for the other.
func Tee(source Source) (Source, Source) {
	if m, ok := source.(*memory); ok {
		return m, Bytes(m.data)
	}
	t := &tee{source: source, length: source.Length()}
	t.branches = [2]*branch{{tee: t}, {tee: t}}
	return t.branches[0], t.branches[1]
}

type tee struct {
	source   Source
	length   int64
	branches [2]*branch
	reading  bool
	end      *wire.Chunk // how the source ended, once it has
}

type branch struct {
	tee       *tee
	queue     [][]byte
	waiter    func(wire.Chunk)
	cancelled bool
}

func (b *branch) Length() int64 { return b.tee.length }

func (b *branch) Read(done func(wire.Chunk)) {
	b.waiter = done
	b.serve()
}

func (b *branch) Cancel() {
	b.cancelled, b.queue, b.waiter = true, nil, nil
	if t := b.tee; t.branches[0].cancelled && t.branches[1].cancelled {
		t.source.Cancel()
	}
}

// serve answers the branch's reader if it can, and reads the source otherwise.
func (b *branch) serve() {
	t, done := b.tee, b.waiter
	switch {
	case done == nil:
	case len(b.queue) > 0:
		data := b.queue[0]
		b.queue[0], b.queue, b.waiter = nil, b.queue[1:], nil
		done(wire.Chunk{Data: data})
	case t.end != nil:
		b.waiter = nil
		done(*t.end)
	case !t.reading:
		t.reading = true
		t.source.Read(t.accept)
	}
}

func (t *tee) accept(chunk wire.Chunk) {
	t.reading = false
	if chunk.Last || chunk.Error != "" {
		t.end = &wire.Chunk{Last: chunk.Last, Error: chunk.Error}
	}
	for _, b := range t.branches {
		b.enqueue(chunk.Data)
	}
	for _, b := range t.branches {
		b.serve()
	}
}

// enqueue joins small chunks, which keeps the queue short and its readers shallow.
func (b *branch) enqueue(data []byte) {
	last := len(b.queue) - 1
	switch {
	case b.cancelled || len(data) == 0:
	case last >= 0 && len(b.queue[last])+len(data) <= wire.ChunkBytes:
		b.queue[last] = append(b.queue[last], data...)
	default:
		b.queue = append(b.queue, slices.Clip(data))
	}
}
