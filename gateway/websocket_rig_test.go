package gateway

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

const socketHost = "sockets.fn.example.test"

// startSockets serves testdata/websocket.js. Its fetches may reach the networks allowed.
func startSockets(t *testing.T, allowed ...string) *rig {
	config := testConfig(t)
	config.AllowNet = allowed
	r := start(t, config)
	d := adminapi.Deployment{Bundle: must(functions.Build("testdata/websocket.js"))}
	d.CPUMillis = 500
	d.Bindings = []functions.Binding{
		{Name: "SELF", Kind: functions.ServiceBinding, Service: "sockets"},
		{Name: "ROOM", Kind: functions.DurableObjectBinding, Class: "Room"},
	}
	if err := json.Unmarshal([]byte(`{"steps": [{"tag": "v1", "new_sqlite_classes": ["Room"]}]}`), &d.Migrations); err != nil {
		t.Fatal(err)
	}
	must(r.admin.Deploy(t.Context(), "sockets", d))
	return r
}

func (r *rig) ask(path string, status int, part string) string {
	r.t.Helper()
	return r.expect(r.request(http.MethodGet, socketHost, path, ""), status, part)
}

// socket is a client that works frame by frame.
type socket struct {
	net.Conn
	t        *testing.T
	in       io.Reader
	protocol string
}

func (r *rig) open(path string, protocols ...string) *socket {
	r.t.Helper()
	dialer := ws.Dialer{Host: socketHost, Protocols: protocols}
	conn, early, handshake, err := dialer.Dial(r.t.Context(), "ws"+strings.TrimPrefix(r.Info.Endpoint, "http")+path)
	if err != nil {
		r.t.Fatalf("open %s: %v", path, err)
	}
	r.t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	s := &socket{Conn: conn, t: r.t, in: conn, protocol: handshake.Protocol}
	if early != nil {
		s.in = early
	}
	return s
}

func (s *socket) frame(op ws.OpCode, final bool, payload string) *socket {
	s.t.Helper()
	if err := ws.WriteFrame(s, ws.MaskFrameInPlace(ws.NewFrame(op, final, []byte(payload)))); err != nil {
		s.t.Fatal(err)
	}
	return s
}

func (s *socket) say(text string) *socket { return s.frame(ws.OpText, true, text) }

func (s *socket) read() ws.Frame {
	s.t.Helper()
	f, err := ws.ReadFrame(s.in) //nolint:staticcheck // the peer is our own server
	if err != nil {
		s.t.Fatal(err)
	}
	return f
}

func (s *socket) gets(op ws.OpCode, payload string) *socket {
	s.t.Helper()
	if f := s.read(); f.Header.OpCode != op || string(f.Payload) != payload {
		s.t.Fatalf("got frame %d %.100q, want %d %.100q", f.Header.OpCode, f.Payload, op, payload)
	}
	return s
}

func (s *socket) hears(text string) *socket {
	s.t.Helper()
	return s.gets(ws.OpText, text)
}

// closes skips binary messages, and expects a close frame.
func (s *socket) closes(code ws.StatusCode) {
	s.t.Helper()
	f := s.read()
	for f.Header.OpCode == ws.OpBinary {
		f = s.read()
	}
	if got, reason := ws.ParseCloseFrameData(f.Payload); f.Header.OpCode != ws.OpClose || got != code {
		s.t.Errorf("got frame %d with code %d %.100q, want a close with %d", f.Header.OpCode, got, reason, code)
	}
	s.Close()
}

func (s *socket) leave(code ws.StatusCode, reason string) {
	s.t.Helper()
	s.frame(ws.OpClose, true, string(ws.NewCloseFrameBody(code, reason))).closes(code)
}
