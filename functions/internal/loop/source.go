package loop

import (
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Source is the bytes of a body, wherever they are. It has one reader.
type Source interface {
	// Length is the size before any Read, or web.UnknownLength.
	Length() int64

	// Read passes done the next chunk, now or in a later turn. The chunk's
	// bytes are shared, and at most wire.ChunkBytes long.
	Read(done func(wire.Chunk))

	// Cancel says that no more is wanted.
	Cancel()
}

// Bytes returns a source of data, which must not change.
func Bytes(data []byte) Source { return &memory{data} }

type memory struct{ data []byte }

func (m *memory) Length() int64 { return int64(len(m.data)) }
func (m *memory) Cancel()       { m.data = nil }

func (m *memory) Read(done func(wire.Chunk)) {
	n := min(len(m.data), wire.ChunkBytes)
	chunk := wire.Chunk{Data: m.data[:n], Last: n == len(m.data)}
	if m.data = m.data[n:]; chunk.Last {
		m.data = nil
	}
	done(chunk)
}

// Replay returns a second source of the same bytes, if source is nil or in memory.
func Replay(source Source) (Source, bool) {
	if m, ok := source.(*memory); ok {
		return Bytes(m.data), true
	}
	return nil, source == nil
}

// remote is a body that is still in the server.
type remote struct {
	task    *Task
	ref     wire.Body
	reading bool
	over    bool // the server has let go of it
}

func (r *remote) Length() int64 { return r.ref.Length }

func (r *remote) usable() error {
	current, err := r.task.loop.Current()
	if err == nil && current != r.task {
		return errOtherTask
	}
	return err
}

func (r *remote) Read(done func(wire.Chunk)) {
	if err := r.usable(); err != nil {
		done(wire.Chunk{Error: err.Error()})
		return
	}
	var chunk wire.Chunk
	r.reading = true
	r.task.Call(wire.CallRead, &r.ref, &chunk, func(err error) {
		if err != nil {
			chunk.Error = err.Error()
		}
		r.reading, r.over = false, chunk.Last || err != nil
		done(chunk)
	})
}

// Cancel leaves a body that it cannot free now to be freed with its request.
func (r *remote) Cancel() {
	if !r.reading && !r.over && r.usable() == nil {
		r.over = true
		r.task.Call(wire.CallCancel, &r.ref, nil, func(error) {})
	}
}

// Import returns the source of a body that the server sent, or nil for none.
func (t *Task) Import(ref wire.Body) Source {
	switch ref.Place {
	case wire.NoBody:
		return nil
	case wire.Inline:
		return Bytes(ref.Data)
	default:
		return &remote{task: t, ref: ref}
	}
}

// InServer reports whether Export would pass source by its number.
func InServer(source Source) bool {
	_, ok := source.(*remote)
	return ok
}

// stream is a source that the server pulls.
type stream struct {
	Source
	section *Section // that sent it
}

// Export prepares an unread source for the server. One that is there already
// goes by its number, and its bytes never enter the runner.
func (t *Task) Export(source Source) (wire.Body, error) {
	switch s := source.(type) {
	case nil:
		return wire.Body{}, nil
	case *remote:
		return s.ref, s.usable()
	case *memory:
		if len(s.data) <= wire.InlineBytes {
			return wire.Body{Place: wire.Inline, Data: s.data}, nil
		}
	}
	if t.streams == nil {
		t.streams, t.pulled = map[uint32]stream{}, map[uint32]bool{}
	}
	id := t.NextID()
	t.streams[id] = stream{source, t.Section()}
	return wire.Body{Place: wire.InRunner, ID: id, Length: source.Length()}, nil
}

func (t *Task) pull(id uint32) {
	source := t.streams[id].Source
	if source == nil {
		return
	}
	t.pulled[id] = true
	source.Read(func(chunk wire.Chunk) {
		if !t.pulled[id] {
			return // the stream was released, or the task ended, while it waited
		}
		t.touch() // another request's turn may have supplied the chunk
		if delete(t.pulled, id); chunk.Last || chunk.Error != "" {
			delete(t.streams, id)
		}
		t.Send(wire.Push, id, &chunk)
	})
}

func (t *Task) release(id uint32) {
	if source := t.streams[id].Source; source != nil {
		delete(t.streams, id)
		delete(t.pulled, id)
		source.Cancel()
	}
}

// ReadAll passes done the whole of a source, in memory that is done's to keep.
func ReadAll(source Source, done func([]byte, error)) {
	var all []byte
	length := source.Length()
	var accept func(wire.Chunk)
	accept = func(chunk wire.Chunk) {
		if chunk.Error != "" {
			done(nil, errors.New(chunk.Error))
			return
		}
		if max(length, int64(len(all)+len(chunk.Data))) > limits.MemoryBytes {
			source.Cancel()
			done(nil, fmt.Errorf("the body is larger than the memory limit of %d MB", limits.MemoryBytes>>20))
			return
		}
		if length > int64(cap(all)) && int64(len(all)) >= length/16 { // a length is believed once bytes back it
			all = append(make([]byte, 0, length), all...)
		}
		if all = append(all, chunk.Data...); chunk.Last {
			done(all, nil)
		} else {
			source.Read(accept)
		}
	}
	source.Read(accept)
}
