package edge

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/ledgestore/ledge/internal/web"
)

// stageUpgrade has fasthttp give up the connection, with what it has read ahead.
// The rest happens in runUpgraded, which Shutdown waits for as for any request.
func (c *conn) stageUpgrade(ctx *fasthttp.RequestCtx, r *web.Response) error {
	if c.request.Length != 0 || !c.request.Header.Has("upgrade") || !ctx.Request.Header.IsHTTP11() {
		return errors.New("only an HTTP/1.1 request with Upgrade and no body can switch protocols")
	}
	if c.server.upgraded.Add(1) > int64(c.server.Limits.Upgraded) {
		c.server.upgraded.Add(-1)
		c.closeBodies()
		return c.stage(ctx, c.refuse(http.StatusServiceUnavailable, "SlowDown", "Too many sockets are open. Retry shortly."))
	}
	input := make(chan io.Reader, 1)
	c.handover = input
	ctx.HijackSetNoResponse(true)
	ctx.Hijack(func(hijacked net.Conn) { input <- hijacked })
	if !r.Header.Has(idHeader) {
		r.Header.Add(idHeader, c.request.ID)
	}
	c.scratch = appendUpgradeHead(c.scratch[:0], r.Header)
	return nil
}

func appendUpgradeHead(head []byte, fields web.Header) []byte {
	head = append(head, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\n"...)
	for _, f := range fields {
		name := wireName(f.Name)
		if f.Name == "upgrade" {
			name = "Upgrade"
		}
		if name != "" {
			head = append(head, name+": "+withoutControls(f.Value)+"\r\n"...)
		}
	}
	return append(head, "\r\n"...)
}

// runUpgraded serves the new protocol, once fasthttp has returned.
func (c *conn) runUpgraded() {
	defer c.contain()
	defer c.server.upgraded.Add(-1)
	if c.response == nil {
		return // fasthttp met an error, and closed the connection instead
	}
	defer c.Close()
	input := c.takeReadAhead(<-c.handover)
	c.socket.unwatch()
	c.leave() // an open socket is no work in flight
	c.report()
	if _, err := c.Write(c.scratch); err != nil {
		return
	}

	// It has no end to wait for, so shutdown gives it only a moment to say goodbye.
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	defer context.AfterFunc(c.server.stopping, func() {
		cancel()
		time.AfterFunc(lingerTime, c.abort)
	})()
	c.response.Upgrade(ctx, upgradedConn{Conn: c.Conn, input: input, owner: c})
}

// takeReadAhead empties fasthttp's reader, so that its buffer, which is larger
// than all else that an idle socket holds, can be freed.
func (c *conn) takeReadAhead(buffered io.Reader) io.Reader {
	live := c.Conn
	c.Conn = spentConn{live}
	early, _ := io.ReadAll(buffered) // from memory
	if c.Conn = live; len(early) == 0 {
		return live
	}
	return io.MultiReader(bytes.NewReader(early), live)
}

type spentConn struct{ net.Conn }

func (spentConn) Read([]byte) (int, error) { return 0, io.EOF }

// upgradedConn is a connection as its new protocol has it. Writes keep the
// socket's own deadline. It may be silent for ever: TCP's keep-alive finds a dead client.
type upgradedConn struct {
	net.Conn
	input io.Reader
	owner *conn
}

func (u upgradedConn) Read(p []byte) (int, error) { return u.input.Read(p) }

func (u upgradedConn) Write(p []byte) (int, error) {
	defer u.owner.socket.unwatch() // which a slow write sets
	return u.Conn.Write(p)
}

func (u upgradedConn) Close() error {
	u.owner.abort()
	return nil
}
