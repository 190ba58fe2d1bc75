package host

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

var (
	errRequestGone = errors.New("the request's body cannot be used after the response has been sent")
	errBodyGone    = errors.New("the body is gone: its request has been answered, or it was left unread for too long")
)

// handle is a body that stays in the server while a script holds its number.
// It is never wrapped, so whoever receives it next can tell that it is untouched.
type handle struct {
	body     io.ReadCloser
	length   int64 // bytes left, or web.UnknownLength
	borrowed bool  // the request's own body, which the caller closes
	reading  bool
	ignored  time.Time // since when, if it can perish
	touched  bool
}

func (h *handle) close() {
	if h.body != nil && !h.borrowed {
		_ = h.body.Close() // it was only read from
	}
}

// lend gives h a number that the script can use.
func (x *Exchange) lend(h *handle) wire.Body {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.ended {
		h.close()
		return wire.Body{}
	}
	if x.handles == nil {
		x.handles = map[uint32]*handle{}
	}
	x.lastHandle++
	x.handles[x.lastHandle] = h
	x.mostHandles = max(x.mostHandles, len(x.handles))
	return wire.Body{Place: wire.InServer, ID: x.lastHandle, Length: h.length}
}

// find returns the handle with a number, for a use that spends it.
func (x *Exchange) find(id uint32) (*handle, error) {
	h := x.handles[id]
	switch {
	case h == nil && x.resident != nil && id <= x.lastHandle:
		return nil, errBodyGone
	case h == nil || h.reading:
		return nil, violation("body %d is not available", id)
	case h.borrowed && !x.delivered.IsZero():
		return nil, errRequestGone
	}
	if h.touched = true; h.borrowed {
		x.spent = true
	}
	return h, nil
}

// claim takes over a body that the script is sending somewhere.
func (x *Exchange) claim(ref wire.Body) (*handle, error) {
	switch ref.Place {
	case wire.NoBody:
		return &handle{}, nil
	case wire.Inline:
		return &handle{body: web.NewBuffer(ref.Data), length: int64(len(ref.Data))}, nil
	case wire.InRunner:
		return x.openStream(ref)
	case wire.InServer:
		h, err := x.find(ref.ID)
		if err == nil {
			delete(x.handles, ref.ID)
		}
		return h, err
	}
	return nil, violation("unknown place %d", ref.Place)
}

// borrow notes that a job is using h, until it calls the function returned.
func (x *Exchange) borrow(h *handle) (release func()) {
	if !h.borrowed {
		return func() {}
	}
	x.borrowers.Add(1)
	return x.borrowers.Done
}

func (x *Exchange) prepareCancel(payload []byte) (job, error) {
	var ref wire.Body
	if err := wire.Decode(payload, &ref); err != nil {
		return nil, err
	}
	h, err := x.claim(wire.Body{Place: wire.InServer, ID: ref.ID})
	if err != nil {
		return nil, err
	}
	return func() (wire.Message, error) {
		h.close()
		return nil, nil
	}, nil
}

func (x *Exchange) prepareRead(payload []byte) (job, error) {
	var ref wire.Body
	if err := wire.Decode(payload, &ref); err != nil {
		return nil, err
	}
	h, err := x.find(ref.ID)
	if err != nil {
		return nil, err
	}
	h.reading = true
	release := x.borrow(h)
	return func() (wire.Message, error) {
		defer release()
		chunk, err := h.readChunk()

		x.mu.Lock()
		defer x.mu.Unlock()
		h.reading = false
		if err != nil || chunk.Last || x.ended {
			delete(x.handles, ref.ID)
			h.close()
		}
		if err != nil {
			x.ioErr = err
			return nil, fmt.Errorf("read the body: %w", err)
		}
		return chunk, nil
	}, nil
}

// readChunk reads on to the body's own end rather than trusting its length,
// since that is where a checksum mismatch shows. A body of unknown length may
// be a live stream, so its bytes are passed on as they come.
func (h *handle) readChunk() (*wire.Chunk, error) {
	size, known := int64(wire.InlineBytes), h.length >= 0
	if known {
		size = min(h.length+1, wire.ChunkBytes)
	}
	buf, filled := make([]byte, size), 0
	var err error
	for err == nil && filled < len(buf) && (known || filled == 0) {
		var n int
		n, err = h.body.Read(buf[filled:])
		filled += n
	}
	last := err == io.EOF // a wrapped EOF is a failure, not an end
	if err != nil && !last {
		return nil, err
	}
	if known {
		if h.length -= int64(filled); h.length < 0 || last && h.length > 0 {
			return nil, fmt.Errorf("its size is not the one declared: %w", io.ErrUnexpectedEOF)
		}
	}
	return &wire.Chunk{Data: buf[:filled], Last: last}, nil
}
