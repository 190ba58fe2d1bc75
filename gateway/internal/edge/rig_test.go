package edge

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/web"
)

// patience only keeps a broken test from hanging.
const patience = 20 * time.Second

// handler serves every request with one function, but refuses /denied and
// panics on /panic from the head alone.
type handler func(ctx context.Context, r *web.Request) *web.Response

func (h handler) Begin(_ context.Context, r *web.Request) (Exchange, *web.Response) {
	switch r.Path {
	case "/denied":
		return nil, h.Refuse(http.StatusForbidden, "AccessDenied", "")
	case "/panic":
		panic("in Begin")
	}
	return ExchangeFunc(func(ctx context.Context) *web.Response { return h(ctx, r) }), nil
}

func (handler) Refuse(status int, code, _ string) *web.Response {
	return web.NewResponse(status, "application/xml", []byte(refusal(code)))
}

func refusal(code string) string { return "<Code>" + code + "</Code>" }

func text(body string) *web.Response {
	return web.NewResponse(http.StatusOK, "text/x-test", []byte(body))
}

// echo answers with the path and the body, or with the error from reading it.
func echo(_ context.Context, r *web.Request) *web.Response {
	if r.Body == nil {
		return text(r.Path)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return web.NewResponse(http.StatusBadRequest, "text/x-test", []byte(err.Error()))
	}
	return text(r.Path + string(body))
}

// source is a response body that reports being closed.
type source struct {
	io.Reader
	closed chan struct{}
}

func newSource(parts ...io.Reader) *source {
	return &source{io.MultiReader(parts...), make(chan struct{})}
}

func (s *source) Close() error {
	close(s.closed) // a second call panics
	return nil
}

func (s *source) response(length int64) *web.Response {
	return &web.Response{Status: http.StatusOK, Body: s, Length: length}
}

func always(r *web.Response) handler {
	return func(context.Context, *web.Request) *web.Response { return r }
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func filler(n int) string { return strings.Repeat("0123456789abcdef", n/16+1)[:n] }

func await[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(patience):
		t.Fatal("gave up waiting")
		panic("unreachable")
	}
}

func start(t *testing.T, h handler) *Server { return startWith(t, "127.0.0.1:0", Config{Handler: h}) }

func startWith(t *testing.T, address string, config Config) *Server {
	t.Helper()
	listener, err := Listen(address)
	if err != nil {
		t.Fatal(err)
	}
	config.Log = slog.New(slog.DiscardHandler)
	s := Serve(listener, config)
	t.Cleanup(func() {
		_ = s.Shutdown(t.Context()) // already cancelled
		if n := s.inFlight.Load(); n != 0 {
			t.Errorf("%d requests are still counted as in flight", n)
		}
	})
	return s
}

// client speaks HTTP by hand over one connection.
type client struct {
	t *testing.T
	net.Conn
	in *bufio.Reader
}

func dial(t *testing.T, s *Server) *client {
	t.Helper()
	c, err := net.Dial("tcp", s.listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	_ = c.SetDeadline(time.Now().Add(patience))
	return &client{t, c, bufio.NewReader(c)}
}

func (c *client) send(data string) *client {
	c.t.Helper()
	if _, err := io.WriteString(c, data); err != nil {
		c.t.Fatalf("send: %v", err)
	}
	return c
}

// ask sends the head of a request, such as "GET /".
func (c *client) ask(request string, fields ...string) *client {
	c.t.Helper()
	lines := append([]string{request + " HTTP/1.1", "Host: example.test"}, fields...)
	return c.send(strings.Join(lines, "\r\n") + "\r\n\r\n")
}

func length(n int) string { return fmt.Sprint("Content-Length: ", n) }

func (c *client) hangUp() *client {
	_ = c.Conn.(*net.TCPConn).CloseWrite()
	return c
}

// head returns the next response's status line and fields, as sent.
func (c *client) head() (head string) {
	c.t.Helper()
	for !strings.HasSuffix(head, "\r\n\r\n") {
		line, err := c.in.ReadString('\n')
		if err != nil {
			c.t.Fatalf("after %q: %v", head, err)
		}
		head += line
	}
	return head
}

func (c *client) receive() (status int, body string, err error) {
	response, err := http.ReadResponse(c.in, nil)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return response.StatusCode, string(data), err
}

func (c *client) expect(wantStatus int, wantBody string) *client {
	c.t.Helper()
	status, body, err := c.receive()
	if err != nil || status != wantStatus || body != wantBody {
		c.t.Fatalf("got %d %.80q (%d bytes, error %v), want %d %.80q", status, body, len(body), err, wantStatus, wantBody)
	}
	return c
}

func (c *client) expectEnd() {
	c.t.Helper()
	if rest, err := io.ReadAll(c.in); err != nil || len(rest) > 0 {
		c.t.Fatalf("got %.80q and error %v, want a clean end", rest, err)
	}
}
