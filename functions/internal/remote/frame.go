package remote

import (
	"encoding/binary"
	"io"

	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/internal/wspipe"
)

const (
	lengthBytes   = 4
	maxFrameBytes = wspipe.MessageBytes + 1<<10 // nothing is larger than a WebSocket's message
)

// kind says what a frame means. Comments name its fields.
type kind uint8

const (
	kindCall     kind = iota // a stub, or zero and a Call; an event
	kindBegun                // the event is ahead of any that is sent from now on
	kindAnswer               // the event's answer
	kindFailed               // an error
	kindDeclined             // a node: the event has not been touched, and belongs there
	kindRelease              // the call's answer, the body or the stub is no longer wanted
	kindCredit               // how many more bytes of the body may be sent
	kindChunk                // bytes of the body
	kindEnd                  // whether the body is broken; why
	kindMessage              // a WebSocket's: kind, code, data
)

// frame is one that has been received, and the reader of its fields.
type frame struct {
	wire.Reader
	kind kind
	id   uint64 // of a part
}

func readFrame(from io.Reader) (*frame, error) {
	var length [lengthBytes]byte
	if _, err := io.ReadFull(from, length[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(length[:])
	if size > maxFrameBytes {
		return nil, wire.ErrMalformed
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(from, data); err != nil {
		return nil, err
	}
	f := &frame{Reader: wire.NewReader(data)}
	f.kind, f.id = kind(f.AtMost(uint64(kindMessage))), f.Uint()
	return f, f.Err()
}

// newFrame begins a frame, to which fields are appended.
func newFrame(k kind, id uint64) *wire.Writer {
	w := make(wire.Writer, lengthBytes, 128)
	w.Uint(uint64(k))
	w.Uint(id)
	return &w
}

// send writes a frame. A failure is left to listen, which has first to take what has arrived.
func (l *link) send(w *wire.Writer) {
	binary.BigEndian.PutUint32(*w, uint32(len(*w)-lengthBytes))
	l.writing.Lock()
	defer l.writing.Unlock()
	_, _ = l.conn.Write(*w)
}

// release gives up a part that the other side has lent. It may be called under any lock.
func (l *link) release(id uint64) {
	go func() {
		if l.part(id) != nil {
			l.send(newFrame(kindRelease, id))
			l.drop(id)
		}
	}()
}
