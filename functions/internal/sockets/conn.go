package sockets

import (
	"errors"

	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

var (
	errClosed    = errors.New("EPIPE: this socket has been closed")
	errOtherTask = errors.New("cannot perform I/O on behalf of a different request: a socket lasts only as long as the request that opened it")
)

// conn is the runner's end of a socket that the server holds. It takes one read
// and one write at a time. It always reads a chunk ahead, so that the peer's
// leaving is noticed even if the script is not reading.
type conn struct {
	loop *loop.Loop
	task *loop.Task
	id   uint32
	host string

	session wire.Session // once a handshake has opened it
	onEOF   func()       // the peer has closed its half, and all before that has been read
	onFail  func(error)

	open    bool
	over    error         // errClosed, or why it failed
	waiting []func(error) // for it to open
	ahead   *wire.Chunk
	reader  func(wire.Chunk)

	receiving bool
	afterRead func() // a failed write, which waits for the read in progress
}

func newConn(l *loop.Loop, t *loop.Task, id uint32, host string) *conn {
	return &conn{loop: l, task: t, id: id, host: host, onEOF: func() {}, onFail: func(error) {}}
}

// opened ends the wait for a connection or a handshake.
func (c *conn) opened(err error) {
	if err != nil {
		c.fail(err)
		return
	}
	c.open = true
	if c.wake(); c.over == nil {
		c.readAhead()
	}
}

func (c *conn) whenOpen(then func(error)) {
	if c.open || c.over != nil {
		then(c.over)
	} else {
		c.waiting = append(c.waiting, then)
	}
}

func (c *conn) wake() {
	waiting := c.waiting
	c.waiting = nil
	for _, then := range waiting {
		then(c.over)
	}
}

func (c *conn) usable() error {
	current, err := c.loop.Current()
	if err == nil && current != c.task {
		return errOtherTask
	}
	return err
}

// successor returns the conn that will carry the socket once secure is called.
func (c *conn) successor() *conn { return newConn(c.loop, c.task, c.id, c.host) }

// secure hands the socket over to next. No write may be in progress. What was
// read ahead is dropped: it came in the clear, and must not pass for secure.
func (c *conn) secure(next *conn, h *wire.Handshake) {
	c.whenOpen(func(err error) {
		if err != nil {
			next.opened(err)
			return
		}
		c.ahead, h.Socket = nil, c.id
		c.end(errClosed)
		c.task.Call(wire.CallSecure, h, &next.session, next.opened)
	})
}

func (c *conn) fail(err error) {
	if c.over == nil {
		c.hangUp()
		c.onFail(err)
		c.end(err)
	}
}

// close drops what has not been sent.
func (c *conn) close() {
	if c.over == nil {
		c.hangUp()
		c.end(errClosed)
	}
}

// hangUp leaves a socket that it cannot free now to be freed with its request.
func (c *conn) hangUp() {
	if c.usable() == nil {
		c.task.Call(wire.CallHangUp, &wire.Ticket{ID: c.id}, nil, func(error) {})
	}
}

func (c *conn) end(why error) {
	c.over = why
	c.wake()
	c.deliver()
}
