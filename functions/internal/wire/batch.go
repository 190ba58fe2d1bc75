package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const (
	headerBytes    = 4 + 1 + 8 + 4 // payload length, kind, request, id
	readAheadBytes = 32 << 10
)

// ErrTooLarge means that a message does not fit in a frame. Nothing was sent.
var ErrTooLarge = errors.New("message too large for a frame")

// Batch is frames end to end, ready for one write.
type Batch struct{ codec codec }

// Add appends a frame. m may be nil.
func (b *Batch) Add(kind Kind, request uint64, id uint32, m Message) error {
	c, start := &b.codec, len(b.codec.buf)
	c.buf = append(c.buf, 0, 0, 0, 0, byte(kind))
	c.buf = binary.LittleEndian.AppendUint64(c.buf, request)
	c.buf = binary.LittleEndian.AppendUint32(c.buf, id)
	if m != nil {
		m.fields(c)
	}
	size := len(c.buf) - start - headerBytes
	if size > maxPayloadBytes {
		c.buf = c.buf[:start]
		return ErrTooLarge
	}
	binary.LittleEndian.PutUint32(c.buf[start:], uint32(size))
	return nil
}

// Bytes returns the frames, in memory that Reset gives to the next ones.
func (b *Batch) Bytes() []byte { return b.codec.buf }

// Reset empties the batch.
func (b *Batch) Reset() { b.codec.buf = b.codec.buf[:0] }

// Reader splits a stream into frames. Only one goroutine may use it.
type Reader struct {
	stream *bufio.Reader
	head   [headerBytes]byte
}

// NewReader reads ahead of the frames that it returns.
func NewReader(r io.Reader) *Reader { return &Reader{stream: bufio.NewReaderSize(r, readAheadBytes)} }

// Buffered reports whether the next frame has begun to arrive.
func (r *Reader) Buffered() bool { return r.stream.Buffered() > 0 }

// Receive returns the next frame.
func (r *Reader) Receive() (Frame, error) {
	head := r.head[:]
	if _, err := io.ReadFull(r.stream, head); err != nil {
		return Frame{}, err
	}
	size := binary.LittleEndian.Uint32(head)
	if size > maxPayloadBytes {
		return Frame{}, fmt.Errorf("%w: payload of %d bytes", ErrMalformed, size)
	}
	f := Frame{
		Kind:    Kind(head[4]),
		Request: binary.LittleEndian.Uint64(head[5:]),
		ID:      binary.LittleEndian.Uint32(head[13:]),
		Payload: make([]byte, size),
	}
	_, err := io.ReadFull(r.stream, f.Payload)
	return f, err
}
