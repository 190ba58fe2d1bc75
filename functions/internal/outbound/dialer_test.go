package outbound

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/web"
)

// fakeNet is a resolver and a connector that open no socket.
type fakeNet struct {
	mu      sync.Mutex
	answers []string // one for each lookup in turn: addresses, with spaces between
	dialed  []string
	silent  string         // an address that never accepts
	serve   func(net.Conn) // or nil
}

func (n *fakeNet) LookupNetIP(_ context.Context, _, host string) (found []netip.Addr, _ error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.answers) == 0 {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	for text := range strings.FieldsSeq(n.answers[0]) {
		found = append(found, netip.MustParseAddr(text))
	}
	n.answers = n.answers[1:]
	return found, nil
}

func (n *fakeNet) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	n.mu.Lock()
	n.dialed = append(n.dialed, address)
	n.mu.Unlock()
	if address == n.silent {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	ours, theirs := net.Pipe()
	if n.serve != nil {
		go n.serve(theirs)
	}
	return ours, nil
}

func (n *fakeNet) dialer(allowed string) *Dialer {
	var prefixes []netip.Prefix
	for text := range strings.FieldsSeq(allowed) {
		prefixes = append(prefixes, netip.MustParsePrefix(text))
	}
	return NewDialer(prefixes, n, n)
}

func (n *fakeNet) expectDials(t *testing.T, want ...string) {
	t.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Equal(n.dialed, want) {
		t.Errorf("dialed %v, want %v", n.dialed, want)
	}
}

func TestAddressRules(t *testing.T) {
	for _, c := range []struct{ allowed, reached, refused string }{
		{
			"",
			"11.0.0.1 172.15.255.255 172.32.0.0 100.128.0.0 223.255.255.255 2600::1 ::ffff:11.0.0.1 64:ff9b::b00:1 2002:b00:1::1",
			`0.0.0.0 0.1.2.3 127.0.0.1 127.255.0.9 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 169.254.1.1 192.0.0.8
			198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd12::1 fec0::1 ff02::1
			::ffff:127.0.0.1 ::ffff:a00:1 ::127.0.0.1 ::ffff:0:a00:1 64:ff9b::7f00:1 64:ff9b:1::1 2002:a00:1::1 2001::1 2001:db8::1%x`,
		},
		{"10.1.0.0/16 ::1/128", "10.1.2.3 ::ffff:10.1.2.3 64:ff9b::a01:203 ::1 11.0.0.1", "10.2.0.1 127.0.0.1"},
		{"::ffff:10.0.0.0/104", "10.9.9.9", "192.168.0.1"},
		{"::/0", "fd12::1", "::ffff:127.0.0.1 127.0.0.1"},
	} {
		for list, want := range map[string]error{c.reached: nil, c.refused: ErrRefused} {
			for addr := range strings.FieldsSeq(list) {
				for _, host := range []string{addr, "name.test"} {
					n := &fakeNet{answers: []string{addr}}
					_, err := n.dialer(c.allowed).DialContext(t.Context(), "tcp", net.JoinHostPort(host, "80"))
					if !errors.Is(err, want) || (len(n.dialed) == 0) != (want != nil) {
						t.Errorf("allowing %q, %s as %s: got %v after dialing %v, want %v", c.allowed, addr, host, err, n.dialed, want)
					}
				}
			}
		}
	}
}

func TestOnlyTheAddressThatWasCheckedIsDialed(t *testing.T) {
	n := &fakeNet{answers: []string{"10.0.0.1 11.0.0.1", "127.0.0.1"}}
	d := n.dialer("")
	if _, err := d.DialContext(t.Context(), "tcp", "fickle.test:443"); err != nil {
		t.Error(err)
	}
	for _, c := range [][3]string{
		{"tcp", "fickle.test:443", "--allow-net"},
		{"tcp", "App.fn.LOCALHOST.:80", "--allow-net"},
		{"tcp", "missing.test:80", "there is no host missing.test"},
		{"tcp", "11.0.0.1:0", "not a TCP host and port"},
		{"unix", "11.0.0.1:80", "not a TCP host and port"},
	} {
		if _, err := d.DialContext(t.Context(), c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
	n.expectDials(t, "11.0.0.1:443")
}

func TestASilentAddressGivesWayToTheOtherFamily(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &fakeNet{answers: []string{"2600::1 2600::2 11.0.0.1"}, silent: "[2600::1]:80"}
		if _, err := n.dialer("").DialContext(t.Context(), "tcp", "both.test:80"); err != nil {
			t.Error(err)
		}
		n.expectDials(t, "[2600::1]:80", "11.0.0.1:80")
	})
}

func get(host string) *web.Request {
	return &web.Request{Method: "GET", Scheme: "http", Host: host, Path: "/"}
}

func TestARedirectIsReturnedAndItsTargetCheckedAfresh(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://11.9.9.9:3128")
	n := &fakeNet{answers: []string{"11.0.0.1", "192.168.0.1"}, serve: func(conn net.Conn) {
		defer conn.Close()
		_, _ = http.ReadRequest(bufio.NewReader(conn))
		_, _ = io.WriteString(conn, "HTTP/1.1 302 Over There\r\nLocation: http://inner.test/\r\nContent-Length: 0\r\n\r\n")
	}}
	c := NewClient(n.dialer(""))
	r, err := c.Fetch(t.Context(), "s", get("outer.test"))
	if err != nil || r.Status != http.StatusFound || r.Reason != "Over There" {
		t.Fatalf("got %+v, %v", r, err)
	}
	defer r.Close()
	if _, err := c.Fetch(t.Context(), "s", get("inner.test")); !errors.Is(err, ErrRefused) {
		t.Errorf("got %v", err)
	}
	n.expectDials(t, "11.0.0.1:80")
}

func TestHTTPSChecksTheCertificateAndKeepsThePath(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Seen", r.Proto+" "+r.RequestURI)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	n := &fakeNet{answers: []string{"11.0.0.1", "11.0.0.1"}, serve: func(conn net.Conn) {
		defer conn.Close()
		if far, err := net.Dial("tcp", server.Listener.Addr().String()); err == nil {
			go func() { _, _ = io.Copy(far, conn); far.Close() }()
			_, _ = io.Copy(conn, far)
		}
	}}
	c := NewClient(n.dialer(""))
	defer c.Close()
	c.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()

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
			n := &fakeNet{serve: func(conn net.Conn) {
				if r, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
					_, _ = io.Copy(io.Discard, r.Body)
				}
				_, _ = io.WriteString(conn, reply)
			}}
			c, request := NewClient(n.dialer("")), get("11.0.0.1")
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
