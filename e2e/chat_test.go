package e2e

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// chatter is a client of the example's chat room.
type chatter struct {
	io.ReadWriteCloser
	t *testing.T
}

func joinChat(t *testing.T, s *ledgetest.Server, path string) chatter {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.At("chat.fn.localhost", path), nil)
	must(t, err)
	request.Header = http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
	}
	response, err := s.HTTP.Transport.RoundTrip(request)
	must(t, err)
	context.AfterFunc(ctx, func() { response.Body.Close() })
	conn, ok := response.Body.(io.ReadWriteCloser)
	if !ok {
		t.Fatalf("%s: got %s, want a WebSocket", path, response.Status)
	}
	return chatter{conn, t}
}

func (c chatter) say(text string) chatter {
	c.t.Helper()
	must(c.t, wsutil.WriteClientText(c, []byte(text)))
	return c
}

func (c chatter) hear(lines ...string) {
	c.t.Helper()
	for _, want := range lines {
		if got, err := wsutil.ReadServerText(c); string(got) != want {
			c.t.Fatalf("heard %q (%v), want %q", got, err, want)
		}
	}
}

func (c chatter) dismissed(code ws.StatusCode) {
	c.t.Helper()
	defer c.Close()
	_, err := wsutil.ReadServerText(c)
	if closed, _ := errors.AsType[wsutil.ClosedError](err); closed.Code != code {
		c.t.Errorf("got %v, want a close with %d", err, code)
	}
}

func TestTheChatRoomRemembersWhatItRelayed(t *testing.T) {
	const hello, reply = `{"name":"ann","text":"hello"}`, `{"name":"bob","text":"hi \"ann\""}`
	ledgetest.EachScheme(t, func(t *testing.T, s *ledgetest.Server) {
		s.Run("deploy", examples+"chat")
		s.Expect(s.At("chat.fn.localhost", "/lobby"), http.StatusUpgradeRequired, "Open a WebSocket")

		ann, elsewhere := joinChat(t, s, "/lobby?name=ann"), joinChat(t, s, "/attic?name=cat")
		ann.say("hello").hear(hello)
		bob := joinChat(t, s, "/lobby?name=bob")
		bob.say(`hi "ann"`).hear(hello, reply)
		ann.hear(reply)
		elsewhere.say("ping").hear("pong")

		bob.say(strings.Repeat("x", 1001)).dismissed(ws.StatusPolicyViolation)

		s.Kill()
		s.Start()
		dan := joinChat(t, s, "/lobby?name=dan")
		dan.hear(hello, reply)
		s.Signal(syscall.SIGTERM)
		dan.dismissed(ws.StatusGoingAway)
		s.AwaitCleanExit()
	})
}
