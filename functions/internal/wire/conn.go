package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
)

const (
	headerBytes    = 4 + 1 + 8 + 4 // payload length, kind, request, id
	maxQueuedBytes = 1 << 20       // senders wait while more than this is unsent
	readAheadBytes = 32 << 10
)

// ErrTooLarge means that a message does not fit in a frame. Nothing was sent.
var ErrTooLarge = errors.New("message too large for a frame")

// Conn sends and receives frames. Frames that are sent while a write is in
// progress share the next one, so system calls per request fall as load rises.
type Conn struct {
	socket io.ReadWriteCloser
	reader *bufio.Reader
	head   [headerBytes]byte
	done   chan struct{}

	mu      sync.Mutex
	work    sync.Cond // signals the writer
	room    sync.Cond // signals waiting senders
	queue   codec
	writing bool
	closed  bool
}

// NewConn takes over socket.
func NewConn(socket io.ReadWriteCloser) *Conn {
	c := &Conn{socket: socket, reader: bufio.NewReaderSize(socket, readAheadBytes), done: make(chan struct{})}
	c.work.L, c.room.L = &c.mu, &c.mu
	go c.write()
	return c
}

// Receive returns the next frame. Only one goroutine may call it.
func (c *Conn) Receive() (Frame, error) {
	head := c.head[:]
	if _, err := io.ReadFull(c.reader, head); err != nil {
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
	_, err := io.ReadFull(c.reader, f.Payload)
	return f, err
}

// Send queues a frame, waiting while the other end is far behind. m may be nil.
func (c *Conn) Send(kind Kind, request uint64, id uint32, m Message) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.queue.buf) > maxQueuedBytes && !c.closed {
		c.room.Wait()
	}
	return c.enqueue(kind, request, id, m)
}

// Signal queues a frame that has no payload. It never waits, and a closed
// connection shows on the receiving side.
func (c *Conn) Signal(kind Kind, request uint64, id uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.enqueue(kind, request, id, nil)
}

func (c *Conn) enqueue(kind Kind, request uint64, id uint32, m Message) error {
	if c.closed {
		return net.ErrClosed
	}
	q, start := &c.queue, len(c.queue.buf)
	q.buf = append(q.buf, 0, 0, 0, 0, byte(kind))
	q.buf = binary.LittleEndian.AppendUint64(q.buf, request)
	q.buf = binary.LittleEndian.AppendUint32(q.buf, id)
	if m != nil {
		m.fields(q)
	}
	size := len(q.buf) - start - headerBytes
	if size > maxPayloadBytes {
		q.buf = q.buf[:start]
		return ErrTooLarge
	}
	binary.LittleEndian.PutUint32(q.buf[start:], uint32(size))
	c.work.Signal()
	return nil
}

func (c *Conn) write() {
	defer c.Close()
	var batch []byte
	for c.nextBatch(&batch) {
		if _, err := c.socket.Write(batch); err != nil {
			return
		}
	}
}

// nextBatch trades the batch just written for the frames queued since.
func (c *Conn) nextBatch(batch *[]byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writing = false
	c.room.Broadcast()
	for len(c.queue.buf) == 0 && !c.closed {
		c.work.Wait()
	}
	*batch, c.queue.buf = c.queue.buf, (*batch)[:0]
	c.writing = true
	c.room.Broadcast()
	return !c.closed
}

// Flush waits until everything queued has been written.
func (c *Conn) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for (c.writing || len(c.queue.buf) > 0) && !c.closed {
		c.room.Wait()
	}
}

// Closed is closed once the connection is, by Close or by a failed write.
func (c *Conn) Closed() <-chan struct{} { return c.done }

// Close drops what is unsent and closes the socket.
func (c *Conn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	c.closed = true
	c.work.Signal()
	c.room.Broadcast()
	close(c.done)
	_ = c.socket.Close()
}
