package edge

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/valyala/fasthttp"

	"github.com/ledgestore/ledge/internal/web"
)

// buffer has room for a small body, and for the byte that shows it is too long.
type buffer [smallBodyBytes + 1]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

var (
	errTooLong  = errors.New("the body is longer than its declared length")
	errTooShort = errors.New("the body is shorter than its declared length")
)

// send gives a response to fasthttp, and owns it from then on. One that proves
// faulty before its status has left is replaced by a 500.
func (c *conn) send(ctx *fasthttp.RequestCtx, response *web.Response) {
	if err := c.stage(ctx, response); err != nil {
		c.logger().Error("cannot send the response", "error", err)
		c.closeBodies()
		_ = c.stage(ctx, c.internalError()) // a body in memory cannot fail
	}
	// A bad body may be longer than it said, and its rest would pass for a request.
	if c.server.draining.Load() || c.status == http.StatusBadRequest && c.body != nil {
		ctx.SetConnectionClose()
	}
}

// stage touches ctx only once nothing more can fail.
func (c *conn) stage(ctx *fasthttp.RequestCtx, r *web.Response) (err error) {
	defer c.failOnPanic(&err)
	c.response, c.status = r, r.Status
	out := &ctx.Response
	switch {
	case r.Status == http.StatusSwitchingProtocols && r.Upgrade != nil:
		return c.stageUpgrade(ctx, r)

	case r.Status < http.StatusOK || r.Status > 599:
		return fmt.Errorf("%d is not a final status", r.Status)

	case ctx.IsHead() || r.Status == http.StatusNoContent || r.Status == http.StatusNotModified:
		c.closeBodies()
		c.setHead(&out.Header, r)
		out.SkipBody = true
		if r.Length != web.UnknownLength {
			out.Header.SetContentLength(int(r.Length))
		}

	case r.Body == nil || r.Length != web.UnknownLength && r.Length <= smallBodyBytes:
		body, err := c.readSmall(r)
		if err != nil {
			return err
		}
		c.closeBodies()
		c.setHead(&out.Header, r)
		out.SetBodyRaw(body)
		c.sent = int64(len(body))
		if len(body) > writeBufferBytes && c.server.tls == nil {
			c.socket.holdNextWrite()
		}

	case r.Length == web.UnknownLength && !ctx.Request.Header.IsHTTP11():
		c.setHead(&out.Header, r)
		c.sendUntilClose(&out.Header)

	default:
		c.setHead(&out.Header, r)
		out.ImmediateHeaderFlush = true // the first byte of a stream may be long in coming
		out.SetBodyStream(&stream{conn: c, left: r.Length}, int(r.Length))
	}
	return nil
}

// failOnPanic, when deferred, turns a panic into an error.
func (c *conn) failOnPanic(err *error) {
	if cause := recover(); cause != nil {
		c.logPanic(cause)
		*err = fmt.Errorf("panic: %v", cause)
	}
}

// readSmall returns the whole of a small body, having seen its clean end.
func (c *conn) readSmall(r *web.Response) ([]byte, error) {
	var body []byte
	switch source := r.Body.(type) {
	case nil:
	case *web.Buffer:
		body = source.Bytes()
	default:
		room := c.borrowBuffer()[:r.Length+1]
		n, err := 0, error(nil)
		for err == nil && n < len(room) {
			var more int
			more, err = source.Read(room[n:])
			n += more
		}
		if err != nil && err != io.EOF { //nolint:errorlint // only the bare value is a clean end
			return nil, fmt.Errorf("read the body: %w", err)
		}
		body = room[:n]
	}
	switch want := max(r.Length, 0); {
	case int64(len(body)) > want:
		return nil, errTooLong
	case int64(len(body)) < want:
		return nil, errTooShort
	}
	return body, nil
}

// borrowBuffer returns a buffer that is the request's until it finishes.
func (c *conn) borrowBuffer() *buffer {
	if c.buffer == nil {
		c.buffer, _ = buffers.Get().(*buffer)
	}
	return c.buffer
}

// sendUntilClose sends a body of unknown length to an HTTP/1.0 client, such as
// nginx by default. fasthttp would send chunks, which that client cannot read.
func (c *conn) sendUntilClose(head *fasthttp.ResponseHeader) {
	head.SetConnectionClose()
	_, err := head.WriteTo(c)
	if err == nil {
		_, err = (&stream{conn: c, left: web.UnknownLength}).WriteTo(c)
	}
	if err != nil {
		c.socket.reset()
	}
	_ = c.Close()
}
