package gateway

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/ledgestore/ledge/internal/wspipe"
)

// echoOrigin is a WebSocket server that is not ours, and agrees to the subprotocol "chat".
func echoOrigin(t *testing.T) (address string) {
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		conn, _, _, err := ws.HTTPUpgrader{Protocol: func(name string) bool { return name == "chat" }}.Upgrade(r, w)
		if err != nil {
			return
		}
		defer conn.Close()
		for {
			data, op, err := wsutil.ReadClientData(conn)
			if err != nil || wsutil.WriteServerMessage(conn, op, data) != nil {
				return
			}
		}
	}))
	t.Cleanup(origin.Close)
	return origin.Listener.Addr().String()
}

func TestWebSocketsWorkByEveryWayThroughAScript(t *testing.T) {
	r, origin := startSockets(t, "127.0.0.1/32"), echoOrigin(t)
	large := strings.Repeat("é", 700_000)
	for _, path := range []string{"/echo", "/service", "/proxy?to=http://" + origin, "/room?name=plain", "/room?name=bob"} {
		s := r.open(path, "other", "chat")
		if s.protocol != "chat" && !strings.HasPrefix(path, "/room") {
			t.Errorf("%s: got the subprotocol %q", path, s.protocol)
		}
		s.say("").hears("").say(large).hears(large).frame(ws.OpBinary, true, "\xff\x00").gets(ws.OpBinary, "\xff\x00")
		s.frame(ws.OpText, false, "a\xc3").frame(ws.OpPing, true, "p").gets(ws.OpPong, "p").frame(ws.OpContinuation, true, "\xa9").hears("aé")
		for i := range 200 {
			s.say(strconv.Itoa(i))
		}
		for i := range 200 {
			s.hears(strconv.Itoa(i))
		}
		s.leave(4000, "bye")
	}
	r.ask("/dial?to=ws://"+origin, http.StatusOK, "0 chat out 4000")
	r.ask("/dial?to=ws://"+origin+"/none", http.StatusOK, "status 404, not 101 1006")
}

func TestWebSocketsRefuseWhatBreaksARuleOrALimit(t *testing.T) {
	r := startSockets(t)
	r.ask("/dial?to=ws://"+echoOrigin(t), http.StatusOK, "--allow-net")
	r.ask("/echo", http.StatusInternalServerError, "The script failed")
	r.ask("/cache", http.StatusOK, "status 101")
	keyless := r.request(http.MethodGet, socketHost, "/echo", "")
	keyless.Header.Set("Upgrade", "websocket")
	r.expect(keyless, http.StatusBadRequest, "handshake")

	half := strings.Repeat("x", wspipe.MessageBytes/2)
	for _, c := range []struct {
		code ws.StatusCode
		send func(*socket)
	}{
		{wspipe.CodeProtocol, func(s *socket) { _ = ws.WriteFrame(s, ws.NewTextFrame([]byte("unmasked"))) }},
		{wspipe.CodeProtocol, func(s *socket) { s.frame(ws.OpContinuation, true, "of nothing") }},
		{wspipe.CodeProtocol, func(s *socket) { s.frame(ws.OpText, false, "a").say("b") }},
		{wspipe.CodeProtocol, func(s *socket) { s.frame(ws.OpClose, true, "\x03") }},
		{wspipe.CodeNotText, func(s *socket) { s.say("\xff") }},
		{wspipe.CodeTooLarge, func(s *socket) { _ = ws.WriteHeader(s, ws.Header{OpCode: ws.OpBinary, Masked: true, Length: 1 << 40}) }},
		{wspipe.CodeTooLarge, func(s *socket) { s.frame(ws.OpText, false, half).frame(ws.OpContinuation, true, half+"x") }},
		{wspipe.CodeFailed, func(s *socket) { s.say("spin") }},
	} {
		s := r.open("/echo")
		c.send(s)
		s.closes(c.code)
	}

	// The script learns that it has lost a client which read nothing, and goes on.
	prompt, slow := r.open("/room?name=plain"), r.open("/room?name=plain").say("flood")
	for !strings.Contains(r.ask("/room", http.StatusOK, ""), "1008 false more than 32 MiB") {
		prompt.say("alive").hears("alive") // which has a deadline
	}
	prompt.say("alive").hears("alive")
	slow.closes(wspipe.CodePolicy)
}

func TestWebSocketsStayOpenWhileTheirObjectSleeps(t *testing.T) {
	r := startSockets(t)
	ann := r.open("/room?name=ann").say("ping").hears("pong")
	others := make([]*socket, 40) // whose attachments need more than one page
	for i := range others {
		others[i] = r.open(fmt.Sprint("/room?name=", i))
	}
	instance := func() string { return string(ann.say("instance").read().Payload) }
	for first := instance(); instance() == first; {
		r.ask("/crowd", http.StatusOK, "crowded")
	}
	ann.say("throw").say("who").hears("ann ann of 41 true").say("ping").hears("pong")
	others[39].say("who").hears("39 39 of 41 false")

	others[0].leave(4000, "")
	ann.hears("0: left 4000")
	others[1].Close()
	ann.hears("1: left 1006")
	others[2].say("\xff").closes(wspipe.CodeNotText)
	ann.hears("2: a text message must be UTF-8").say("who").hears("ann ann of 38 true")

	ann.say("abort")
	others[3].closes(wspipe.CodeRestart)
	r.open("/room?name=ann").say("who").hears("ann ann of 1 false")
}
