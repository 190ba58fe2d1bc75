package sockets

import (
	"errors"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

func (c *conn) readAhead() {
	chunk := &wire.Chunk{}
	c.receiving = true
	c.task.Call(wire.CallReceive, &wire.Ticket{ID: c.id}, chunk, func(err error) {
		switch c.receiving = false; {
		case c.over != nil:
		case err != nil:
			c.fail(err)
		default:
			c.ahead = chunk
			if c.deliver(); chunk.Last {
				c.onEOF()
			}
		}
		if then := c.afterRead; then != nil && !c.receiving {
			c.afterRead = nil
			then()
		}
	})
}

func (c *conn) read(done func(wire.Chunk)) {
	if err := c.usable(); err != nil {
		done(wire.Chunk{Error: err.Error()})
		return
	}
	c.reader = done
	c.deliver()
}

// deliver answers the read that is waiting, if it can. Bytes that came before a
// failure go first, since they may say why.
func (c *conn) deliver() {
	reader, chunk := c.reader, c.ahead
	if reader == nil || chunk == nil && c.over == nil {
		return
	}
	switch c.reader, c.ahead = nil, nil; {
	case chunk != nil:
		if !chunk.Last && c.over == nil {
			c.readAhead()
		}
		reader(*chunk)
	case errors.Is(c.over, errClosed):
		reader(wire.Chunk{Last: true})
	default:
		reader(wire.Chunk{Error: c.over.Error()})
	}
}

// write sends data, which must not change, and after the last closes that half.
func (c *conn) write(data []byte, last bool, done func(error)) {
	if err := c.usable(); err != nil {
		done(err)
		return
	}
	c.whenOpen(func(err error) { c.send(data, last, err, done) })
}

func (c *conn) send(data []byte, last bool, err error, done func(error)) {
	if err != nil {
		done(err)
		return
	}
	n := min(len(data), wire.ChunkBytes)
	c.task.Call(wire.CallSend, &wire.Segment{Socket: c.id, Data: data[:n], Last: last && n == len(data)}, nil, func(err error) {
		switch {
		case err != nil:
			c.failWrite(err, done)
		case n == len(data):
			done(nil)
		default:
			c.send(data[n:], last, c.over, done)
		}
	})
}

// failWrite lets the peer's last words arrive first. A read cannot wait long
// on a connection that refuses a write.
func (c *conn) failWrite(err error, done func(error)) {
	fail := func() {
		c.fail(err)
		done(c.over)
	}
	if c.receiving {
		c.afterRead = fail
	} else {
		fail()
	}
}
