package edge

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/web"
)

const brief = 400 * time.Millisecond

func endless() *source {
	return newSource(readerFunc(func(p []byte) (int, error) { return len(p), nil }))
}

func startLimited(t *testing.T, limits Limits, h handler) *Server {
	return startWith(t, "127.0.0.1:0", Config{Handler: h, Limits: limits})
}

func TestStalledClientsAreDropped(t *testing.T) {
	t.Parallel()
	download := endless()
	s := startLimited(t, Limits{Head: brief, Idle: brief, Stall: brief}, func(ctx context.Context, r *web.Request) *web.Response {
		if r.Path == "/download" {
			return download.response(web.UnknownLength)
		}
		return echo(ctx, r)
	})
	head := dial(t, s).send("GET / HTTP/1.1\r\n")
	upload := dial(t, s).ask("PUT /", length(10)).send("abc")
	quiet := dial(t, s).ask("GET /").expect(200, "/")
	dial(t, s).ask("GET /download")

	head.expect(408, refusal("RequestTimeout")).expectEnd()
	if status, body, _ := upload.receive(); status != 400 || !strings.Contains(body, "timeout") {
		t.Errorf("the stalled upload got %d %q", status, body)
	}
	upload.expectEnd()
	quiet.expectEnd()
	await(t, download.closed)
}

func TestADeadlineEndsWithItsStage(t *testing.T) {
	t.Parallel()
	c := dial(t, startLimited(t, Limits{Head: brief, Stall: brief, Silence: brief}, echo))
	for range 2 {
		c.ask("PUT /", length(1)).send("a").expect(200, "/a")
		time.Sleep(2 * brief) // idle, past all three
	}
	c.send("GET / HTTP/1.1\r\n").expect(408, refusal("RequestTimeout")).expectEnd()
}

func TestSlowUploadOutlastsEveryDeadline(t *testing.T) {
	t.Parallel()
	c := dial(t, startLimited(t, Limits{Head: 2 * brief, Stall: 2 * brief, Silence: 2 * brief}, echo))
	body := filler(40)
	c.ask("PUT /", length(len(body)))
	for i := range len(body) {
		c.send(body[i : i+1])
		time.Sleep(brief / 10)
	}
	c.expect(200, "/"+body)
}

func TestSlowDownloadOutlastsEveryDeadline(t *testing.T) {
	t.Parallel()
	body := filler(24 << 20) // written at once, and far more than a socket holds
	response := blocks{newSource(strings.NewReader(body))}
	c := dial(t, startLimited(t, Limits{Head: 2 * brief, Stall: 2 * brief},
		always(&web.Response{Status: 200, Body: response, Length: int64(len(body))})))
	c.ask("GET /").head()
	for range 48 {
		if _, err := io.CopyN(io.Discard, c.in, 512<<10); err != nil {
			t.Fatal(err)
		}
		time.Sleep(brief / 10)
	}
}

func TestSilentHandlerIsCancelled(t *testing.T) {
	t.Parallel()
	s := startLimited(t, Limits{Silence: brief}, func(ctx context.Context, _ *web.Request) *web.Response {
		<-ctx.Done()
		return text("")
	})
	dial(t, s).ask("GET /").expectEnd()
}

func TestDisconnectEndsTheRequest(t *testing.T) {
	body, contexts := endless(), make(chan context.Context, 1)
	c := dial(t, start(t, func(ctx context.Context, _ *web.Request) *web.Response {
		contexts <- ctx
		return body.response(1 << 40)
	}))
	c.ask("GET /").head()
	c.Close()
	await(t, body.closed)
	await(t, await(t, contexts).Done())
}

func TestRequestsInFlightAreCapped(t *testing.T) {
	s := startLimited(t, Limits{InFlight: 1}, echo)
	first := dial(t, s).ask("PUT /", length(2), "Expect: 100-continue").expect(100, "")
	dial(t, s).ask("GET /").expect(503, refusal("SlowDown"))
	first.send("hi").expect(200, "/hi").ask("GET /again").expect(200, "/again")
}

func TestIPv6(t *testing.T) {
	s := startWith(t, "[::1]:0", Config{Handler: handler(func(_ context.Context, r *web.Request) *web.Response {
		return text(r.Client.String() + " " + r.Host)
	})})
	dial(t, s).send("GET / HTTP/1.1\r\nHost: [::1]:9000\r\n\r\n").expect(200, "::1 [::1]:9000")
}

func TestTLSOffersOnlyHTTP1(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // for its certificate
	donor.Close()
	roots := x509.NewCertPool()
	roots.AddCert(donor.Certificate())
	body := filler(smallBodyBytes)
	s := startWith(t, "127.0.0.1:0", Config{
		TLS:     &tls.Config{Certificates: donor.TLS.Certificates, NextProtos: []string{"http/1.1"}},
		Handler: handler(func(_ context.Context, r *web.Request) *web.Response { return text(r.Scheme + body[10:]) }),
	})

	secure := tls.Client(dial(t, s).Conn, &tls.Config{RootCAs: roots, ServerName: "127.0.0.1", NextProtos: []string{"h2", "http/1.1"}})
	c := &client{t, secure, bufio.NewReader(secure)}
	c.ask("GET /").expect(200, "https"+body[10:])
	if got := secure.ConnectionState().NegotiatedProtocol; got != "http/1.1" {
		t.Errorf("negotiated %q", got)
	}
	c.ask("PUT /denied", length(16<<20)).send(filler(16<<20)).expect(403, refusal("AccessDenied"))

	if status, got, _ := dial(t, s).ask("GET /").receive(); status != 400 || !strings.Contains(got, "https://") {
		t.Errorf("plain HTTP got %d %q", status, got)
	}
}

func TestShutdownDrainsTransfers(t *testing.T) {
	events, feed := io.Pipe()
	defer feed.Close()
	s := start(t, func(ctx context.Context, r *web.Request) *web.Response {
		if r.Path == "/download" {
			return &web.Response{Status: 200, Body: events, Length: web.UnknownLength}
		}
		response := echo(ctx, r)
		if ctx.Err() != nil {
			t.Error("a draining request was cancelled")
		}
		return response
	})
	quiet := dial(t, s).ask("GET /").expect(200, "/")
	upload := dial(t, s).ask("PUT /", length(4), "Expect: 100-continue").expect(100, "").send("ab")
	download := dial(t, s).ask("GET /download")
	if _, err := download.in.Peek(1); err != nil {
		t.Fatal(err)
	}

	done := make(chan error, 1)
	go func() { done <- s.Shutdown(context.WithoutCancel(t.Context())) }()
	quiet.expectEnd()
	if c, err := net.Dial("tcp", s.listener.Addr().String()); err == nil {
		c.Close()
		t.Error("a new connection was accepted")
	}
	upload.send("cd").expect(200, "/abcd").expectEnd()
	upload.Close()
	if len(done) > 0 {
		t.Fatal("Shutdown returned during a download")
	}
	_, _ = io.WriteString(feed, "late")
	feed.Close()
	download.expect(200, "late").expectEnd()
	download.Close()
	if err := await(t, done); err != nil {
		t.Error(err)
	}
}

func TestForcedShutdownStillWaitsForHandlers(t *testing.T) {
	var returned atomic.Bool
	entered := make(chan struct{})
	s := start(t, func(ctx context.Context, _ *web.Request) *web.Response {
		close(entered)
		<-ctx.Done()
		time.Sleep(brief / 10)
		returned.Store(true)
		return text("")
	})
	dial(t, s).ask("GET /")
	await(t, entered)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.Shutdown(ctx); !errors.Is(err, context.Canceled) || !returned.Load() {
		t.Errorf("got error %v; handler returned: %t", err, returned.Load())
	}
}
