package edge

import (
	"bytes"
	"net/http"

	"github.com/valyala/fasthttp"
)

const (
	// maxDrainBytes is how much of a refused body fasthttp reads to keep its connection.
	maxDrainBytes = 256 << 10

	continueLine = "HTTP/1.1 100 Continue\r\n\r\n"
)

// expect decides whether a client may send its body.
func expect(ctx *fasthttp.RequestCtx) int {
	c := ours(ctx.Conn())
	if refusal := c.begin(ctx); refusal != nil {
		c.send(ctx, refusal)
		return ctx.Response.StatusCode()
	}
	c.unasked = !c.request.Header.Has("expect")
	c.socket.allowRead(c.server.Limits.Stall)
	return http.StatusContinue
}

// expectLarge sends a large upload through expect even if its client did not
// ask. Otherwise fasthttp waits for the body to start before it calls a handler,
// and a refusal that the head alone justifies would wait too.
func expectLarge(h *fasthttp.RequestHeader) fasthttp.RequestConfig {
	if h.ContentLength() > maxDrainBytes && h.Peek("Expect") == nil {
		h.Set("Expect", "100-continue") // the raw headers, which are what we read, do not change
	}
	return fasthttp.RequestConfig{}
}

// Write leaves out the 100 Continue that expectLarge caused.
func (c *conn) Write(p []byte) (int, error) {
	if !c.unasked {
		return c.Conn.Write(p)
	}
	c.unasked = false
	if rest := bytes.TrimSuffix(p, []byte(continueLine)); len(rest) > 0 {
		if n, err := c.Conn.Write(rest); err != nil {
			return n, err
		}
	}
	return len(p), nil
}
