package functions_test

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/internal/settings"
)

// tcpHost is the fake internet's public address, with a server of the test's on some ports.
type tcpHost struct {
	f       *fixture
	servers map[string]net.Listener
	open    atomic.Int32 // connections that a server is still serving
	heard   lockedBuffer // by the greeter
}

func (h *tcpHost) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	port, public := strings.CutPrefix(address, "11.0.0.1:")
	if !public {
		h.f.Errorf("%s was dialed", address)
	}
	if h.servers[port] == nil {
		return nil, syscall.ECONNREFUSED
	}
	return new(net.Dialer).DialContext(ctx, network, h.servers[port].Addr().String())
}

func (h *tcpHost) listen(port string, serve func(*net.TCPConn)) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	h.f.check(err)
	h.f.Cleanup(func() { listener.Close() })
	h.servers[port] = listener
	go func() {
		for conn, err := listener.AcceptTCP(); err == nil; conn, err = listener.AcceptTCP() {
			h.open.Add(1)
			go func() {
				defer h.open.Add(-1)
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
}

func newTCPFixture(t *testing.T) (*fixture, *tcpHost) {
	f := newFixture(t)
	certified := httptest.NewTLSServer(nil) // for its certificate, which names example.com
	certified.Close()
	echo := func(conn net.Conn) {
		_, _ = io.Copy(conn, conn)
		conn.Close()
	}
	config := &tls.Config{Certificates: certified.TLS.Certificates, NextProtos: []string{"echo"}}

	h := &tcpHost{f: f, servers: map[string]net.Listener{}}
	h.listen("7", func(conn *net.TCPConn) { echo(conn) })
	h.listen("443", func(conn *net.TCPConn) { echo(tls.Server(conn, config)) })
	h.listen("10", func(conn *net.TCPConn) {
		_, _ = conn.Read(make([]byte, 1))
		_ = conn.SetLinger(0)
	})
	h.listen("13", func(conn *net.TCPConn) {
		_, _ = io.WriteString(conn, "hello")
		_ = conn.CloseWrite()
		_, _ = io.Copy(&h.heard, conn)
	})
	h.listen("587", func(conn *net.TCPConn) {
		_, _ = io.WriteString(conn, "go on")
		_, _ = conn.Read(make([]byte, 1))
		echo(tls.Server(conn, config))
	})
	f.UseNetwork(new(internet), h)

	code, err := functions.Build("testdata/tcp.js")
	f.check(err)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw})
	_, err = f.Publish(f.Context(), "test", functions.Draft{
		Code:       code,
		Migrations: functions.Migrations{Steps: []settings.Step{{Tag: "v1", NewSQLite: []string{"Line"}}}},
		Settings: functions.DeployOptions{CPUMillis: 60_000, Bindings: []functions.Binding{
			{Name: "CA", Kind: functions.TextBinding, Text: string(ca)},
			{Name: "LINE", Kind: functions.DurableObjectBinding, Class: "Line"},
		}},
	})
	f.check(err)
	return f, h
}

func TestSocketsConnectUnderTheAddressRules(t *testing.T) {
	f, h := newTCPFixture(t)
	for _, c := range [][2]string{
		{"echo", "origin.test:7,é"},
		{"large", "true"},
		{"stream", "hello"},
		{"peerCloses", "hello,TypeError"},
		{"halfOpen", "hello"},
		{"closeFlushes", "closed"},
		{"closeEndsReads", "true"},
		{"refused", "Error ECONNREFUSED: connection refused"},
		{"reset", "Error ECONNRESET: read: connection reset by peer"},
		{"private", "Error EACCES: inner.test is not a public address, and the server's --allow-net does not include it"},
		{"unknown", "Error ENOTFOUND: there is no host nowhere.test"},
		{"unbound", "Error ENOTFOUND: this script has no Hyperdrive binding at that host and port"},
		{"misuse", "true"},
		{"tooMany", "Error EMFILE: a request or an object may have 24 sockets open at once,room"},
		{"object", "a,b,"},
		{"keep", "kept"},

		{"net", "closefalse,connect,dataé,end,finish,ready,2,2"},
		{"netBackpressure", "true,true"},
		{"netRefused", "ECONNREFUSED"},
		{"netTimeout", "idle"},
		{"tls", "true,echo,TLSv1.3,secret"},
		{"tlsWrongName", "ERR_TLS_CERT_ALTNAME_INVALID"},
		{"tlsBadOption", "the option ca holds no certificate in PEM"},
		{"tlsLongOption", "TypeError the options ca and cert may each have at most 256 KiB"},
		{"tlsTolerant", "secret,false,UNABLE_TO_VERIFY_LEAF_SIGNATURE"},
		{"tlsUpgrade", "go on,secret"},
		{"dns", "11.0.0.1,4,EACCES"},
	} {
		f.answers(get("test", "/"+c[0]), c[1])
	}
	for name, want := range map[string]string{"untrusted": "in the TLS handshake", "reuse": "on behalf of a different request"} {
		if got, err := f.run(get("test", "/"+name)); !strings.Contains(got, want) {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, want)
		}
	}

	f.eventually("closing each socket with its request", func() bool { return h.open.Load() == 0 })
	if heard := h.heard.String(); !strings.Contains(heard, "after the greeting") || !strings.Contains(heard, "queued writes") {
		t.Errorf("a peer that had closed its half heard %q", heard)
	}
}
