package websocket

import (
	"io"
	"net"
	"sync"
	"time"

	"github.com/gobwas/ws"
)

const (
	maxFrameBytes = 64 << 10 // from the client
	closeTimeout  = time.Second
)

// Conn is an open WebSocket. One goroutine may read while others write.
type Conn struct {
	conn net.Conn

	mu     sync.Mutex // held while writing
	closed bool       // a close frame has left, and nothing may follow it
}

// SendText sends one text message.
func (c *Conn) SendText(text []byte) error { return c.send(ws.NewTextFrame(text)) }

// Ping asks for a sign of life.
func (c *Conn) Ping() error { return c.send(ws.NewPingFrame(nil)) }

// Leave tells the client why the server is ending the socket.
func (c *Conn) Leave(reason string) { c.sendClose(ws.StatusGoingAway, reason) }

// Await gives the client a moment to close its end, which closes drained. To
// hang up with its frames unread could destroy the last of ours.
func (c *Conn) Await(drained <-chan struct{}) {
	_ = c.conn.SetReadDeadline(time.Now().Add(closeTimeout))
	<-drained
}

// Drain answers pings and discards messages, until the client closes the
// socket or breaks the protocol.
func (c *Conn) Drain() {
	for {
		head, err := ws.ReadHeader(c.conn)
		if err != nil {
			return
		}
		// The state of neither side, since wrangler does not mask its first frame.
		var state ws.State
		if head.OpCode == ws.OpContinuation {
			state = ws.StateFragmented
		}
		if err := ws.CheckHeader(head, state); err != nil {
			c.sendClose(ws.StatusProtocolError, err.Error())
			return
		}
		if head.Length > maxFrameBytes {
			c.sendClose(ws.StatusMessageTooBig, "a frame has at most 64 KiB")
			return
		}
		payload := make([]byte, head.Length)
		if _, err := io.ReadFull(c.conn, payload); err != nil {
			return
		}
		if head.OpCode == ws.OpClose {
			c.sendClose(ws.StatusNormalClosure, "")
			return
		}
		ws.Cipher(payload, head.Mask, 0) // without a mask it is zero, and changes nothing
		if head.OpCode == ws.OpPing && c.send(ws.NewPongFrame(payload)) != nil {
			return
		}
	}
}

func (c *Conn) sendClose(code ws.StatusCode, reason string) {
	_ = c.send(ws.NewCloseFrame(ws.NewCloseFrameBody(code, reason))) // the socket ends either way
}

func (c *Conn) send(frame ws.Frame) error {
	encoded, err := ws.CompileFrame(frame)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return net.ErrClosed
	}
	c.closed = frame.Header.OpCode == ws.OpClose
	_, err = c.conn.Write(encoded)
	return err
}
