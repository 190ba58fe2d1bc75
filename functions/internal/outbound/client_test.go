package outbound

import (
	"bufio"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/dialer"
	"github.com/ledgestore/ledge/internal/dialer/dialertest"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/wspipe"
)

func get(host string) *web.Request {
	return &web.Request{Method: "GET", Scheme: "http", Host: host, Path: "/"}
}

func TestARedirectIsReturnedAndItsTargetCheckedAfresh(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://11.9.9.9:3128")
	n := &dialertest.Net{Answers: []string{"11.0.0.1", "192.168.0.1"}, Serve: func(conn net.Conn) {
		defer conn.Close()
		_, _ = http.ReadRequest(bufio.NewReader(conn))
		_, _ = io.WriteString(conn, "HTTP/1.1 302 Over There\r\nLocation: http://inner.test/\r\nContent-Length: 0\r\n\r\n")
	}}
	c := NewClient(n.Dialer(""))
	r, err := c.Fetch(t.Context(), "s", get("outer.test"))
	if err != nil || r.Status != http.StatusFound || r.Reason != "Over There" {
		t.Fatalf("got %+v, %v", r, err)
	}
	defer r.Close()
	if _, err := c.Fetch(t.Context(), "s", get("inner.test")); !errors.Is(err, dialer.ErrRefused) {
		t.Errorf("got %v", err)
	}
	n.ExpectDials(t, "11.0.0.1:80")
}

// secureClient reaches handle as example.com, over TLS that offers HTTP/2.
func secureClient(t *testing.T, handle http.HandlerFunc) *Client {
	server := httptest.NewUnstartedServer(handle)
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	n := &dialertest.Net{Answers: slices.Repeat([]string{"11.0.0.1"}, 3), Serve: func(conn net.Conn) {
		defer conn.Close()
		if far, err := net.Dial("tcp", server.Listener.Addr().String()); err == nil {
			go func() { _, _ = io.Copy(far, conn); far.Close() }()
			_, _ = io.Copy(conn, far)
		}
	}}
	c := NewClient(n.Dialer(""))
	t.Cleanup(c.Close)
	c.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	return c
}

func TestHTTPSChecksTheCertificateAndKeepsThePath(t *testing.T) {
	c := secureClient(t, func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Seen", r.Proto+" "+r.RequestURI) })
	request := &web.Request{Method: "GET", Scheme: "https", Host: "wrong.test", Path: "/a%2fb|c"}
	if _, err := c.Fetch(t.Context(), "s", request); err == nil || !strings.Contains(err.Error(), "not wrong.test") {
		t.Errorf("another name's certificate: got %v", err)
	}
	request.Host = "example.com" // the name in httptest's certificate
	r, err := c.Fetch(t.Context(), "s", request)
	if err != nil || r.Header.Get("seen") != "HTTP/2.0 /a%2fb|c" || r.Close() != nil {
		t.Errorf("got %+v, %v", r, err)
	}
}

// An upgrade needs HTTP/1.1, even when a connection of HTTP/2 is at hand.
func TestASecureWebSocketChecksTheCertificateAndAvoidsHTTP2(t *testing.T) {
	c := secureClient(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") == "" {
			return
		}
		if conn, _, _, err := ws.UpgradeHTTP(r, w); err == nil {
			defer conn.Close()
			data, _ := wsutil.ReadClientText(conn)
			_ = wsutil.WriteServerText(conn, append(data, " back"...))
		}
	})
	request := &web.Request{Method: "GET", Scheme: "https", Host: "example.com", Path: "/"}
	if r, err := c.Fetch(t.Context(), "s", request); err != nil || r.Close() != nil {
		t.Fatalf("a plain fetch: got %v", err)
	}
	request.Header.Add("upgrade", "websocket")
	r, err := c.Fetch(t.Context(), "s", request)
	if err != nil || r.Status != http.StatusSwitchingProtocols {
		t.Fatalf("got %+v, %v", r, err)
	}
	defer r.Close()
	socket, heard := r.Body.(*wspipe.End), make(chan wspipe.Message, 2)
	socket.Listen(func(m wspipe.Message) { heard <- m })
	socket.Send(wspipe.Message{Kind: wspipe.Text, Data: []byte("there and")}, false)
	if m := <-heard; m.Kind != wspipe.Text || string(m.Data) != "there and back" {
		t.Errorf("heard %+v", m)
	}
	request.Host = "wrong.test"
	if _, err := c.Fetch(t.Context(), "s", request); err == nil || !strings.Contains(err.Error(), "not wrong.test") {
		t.Errorf("another name's certificate: got %v", err)
	}
}

// slowBody takes longer over each byte than an origin may.
type slowBody struct{ io.Reader }

func (b slowBody) Read(p []byte) (int, error) {
	time.Sleep(2 * limits.AnswerTime)
	return b.Reader.Read(p[:1])
}

func TestOnlyAnOriginsSilenceTimesOut(t *testing.T) {
	for reply, want := range map[string]string{
		"": "did not answer within 1m40s",
		"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\na":  "sent nothing for 15m",
		"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nab": "",
	} {
		synctest.Test(t, func(t *testing.T) {
			n := &dialertest.Net{Serve: func(conn net.Conn) {
				if r, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
					_, _ = io.Copy(io.Discard, r.Body)
				}
				_, _ = io.WriteString(conn, reply)
			}}
			c, request := NewClient(n.Dialer("")), get("11.0.0.1")
			defer c.Close()
			request.Method, request.Body, request.Length = "PUT", io.NopCloser(slowBody{strings.NewReader("up")}), web.UnknownLength
			r, err := c.Fetch(t.Context(), "s", request)
			if err == nil {
				defer r.Close()
				time.Sleep(2 * limits.Silence)
				_, err = io.ReadAll(r.Body)
			}
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("after %q: got %v, want %q", reply, err, want)
			}
		})
	}
}
