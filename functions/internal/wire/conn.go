package wire

import (
	"net"
	"os"
	"sync"
)

const maxQueuedBytes = 1 << 20 // senders wait while more than this is unsent

// Conn is the server's end of a connection. A sender writes its own frame, which
// wakes no other thread. Frames that are sent during a write share the next one,
// and that, like anything the socket has no room for, is left to a goroutine.
type Conn struct {
	*Reader
	in  *os.File
	out outlet

	sending Batch // belongs to whoever set writing

	mu      sync.Mutex
	room    sync.Cond // signals waiting senders
	queue   Batch
	writing bool
	closed  bool
}

func newConn(in *os.File, out outlet) *Conn {
	c := &Conn{Reader: NewReader(in), in: in, out: out}
	c.room.L = &c.mu
	return c
}

// Send sends a frame, waiting while the runner is far behind. m may be nil.
func (c *Conn) Send(kind Kind, request uint64, id uint32, m Message) error {
	c.mu.Lock()
	for len(c.queue.Bytes()) > maxQueuedBytes && !c.closed {
		c.room.Wait()
	}
	return c.sendAndUnlock(kind, request, id, m)
}

// Signal sends a frame that has no payload. It never waits, and a closed
// connection shows on the receiving side.
func (c *Conn) Signal(kind Kind, request uint64, id uint32) {
	c.mu.Lock()
	_ = c.sendAndUnlock(kind, request, id, nil)
}

func (c *Conn) sendAndUnlock(kind Kind, request uint64, id uint32, m Message) error {
	err := net.ErrClosed
	if !c.closed {
		err = c.queue.Add(kind, request, id, m)
	}
	if err != nil || c.writing {
		c.mu.Unlock()
		return err
	}
	batch := c.take()
	c.mu.Unlock()
	if rest := c.write(batch); len(rest) > 0 {
		go c.drain(rest)
	}
	return nil
}

// take trades the batch just written for the frames queued since. The lock is held.
func (c *Conn) take() []byte {
	c.sending.Reset()
	c.sending, c.queue = c.queue, c.sending
	c.writing = len(c.sending.Bytes()) > 0
	c.room.Broadcast()
	return c.sending.Bytes()
}

// write writes without waiting, and returns what is to be written next.
func (c *Conn) write(data []byte) []byte {
	rest, err := c.out.offer(data)
	switch {
	case err != nil: // the runner has gone, which Receive reports after its last words
		c.stopSending()
		return nil
	case len(rest) > 0:
		return rest
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.take()
}

func (c *Conn) drain(data []byte) {
	for data = c.write(data); len(data) > 0; data = c.write(data) {
		c.out.await()
	}
}

func (c *Conn) stopSending() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.room.Broadcast()
	_ = c.out.file.Close()
}

// Close drops what is unsent and closes the sockets. It may be called again.
func (c *Conn) Close() {
	c.stopSending()
	_ = c.in.Close()
}
