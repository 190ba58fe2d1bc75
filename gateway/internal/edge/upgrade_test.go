package edge

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/web"
)

// switching answers with a protocol that echoes, and says goodbye at shutdown.
func switching(held chan<- *source) handler {
	return func(context.Context, *web.Request) *web.Response {
		body := newSource()
		held <- body
		return &web.Response{
			Status: http.StatusSwitchingProtocols, Body: body,
			Header: web.Header{{Name: "upgrade", Value: "echo"}, {Name: "x-note", Value: "a\r\nb: c"}},
			Upgrade: func(ctx context.Context, c net.Conn) {
				ended := make(chan struct{})
				go func() {
					defer close(ended)
					_, _ = io.Copy(c, c)
				}()
				select {
				case <-ended:
				case <-ctx.Done():
					_, _ = io.WriteString(c, "bye\n")
					c.Close()
					<-ended
				}
			},
		}
	}
}

const upgradeRequest = "GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n"

func (c *client) expectLine(want string) *client {
	c.t.Helper()
	if got, err := c.in.ReadString('\n'); got != want+"\n" {
		c.t.Fatalf("got %q (%v), want %q", got, err, want)
	}
	return c
}

func TestUpgradeHandsOverTheConnectionWithWhatWasReadAhead(t *testing.T) {
	held := make(chan *source, 1)
	c := dial(t, start(t, switching(held))).send(upgradeRequest + "early\n")
	const want = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: echo\r\nx-note: a  b: c\r\nx-request-id: "
	if got := c.head(); !strings.HasPrefix(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	c.expectLine("early").send("late\n").expectLine("late").hangUp().expectEnd()
	await(t, (<-held).closed)
}

func TestUpgradedConnectionsHaveTheirOwnLimitAndEndAtShutdown(t *testing.T) {
	held := make(chan *source, 2)
	s := startWith(t, "127.0.0.1:0", Config{Handler: switching(held), Limits: Limits{InFlight: 1, Upgraded: 1}})
	first := dial(t, s).send(upgradeRequest)
	first.head()
	dial(t, s).ask("GET /denied").expect(http.StatusForbidden, refusal("AccessDenied")).
		send(upgradeRequest).expect(http.StatusServiceUnavailable, refusal("SlowDown"))

	if err := s.Shutdown(t.Context()); err != nil {
		t.Error(err)
	}
	first.expectLine("bye").expectEnd()
	await(t, (<-held).closed)
	await(t, (<-held).closed)
}

func TestOnlyARequestThatAsksIsUpgraded(t *testing.T) {
	held := make(chan *source, 1)
	s := start(t, switching(held))
	for _, request := range []string{
		"GET / HTTP/1.1\r\nHost: a\r\n\r\n",
		"GET / HTTP/1.0\r\nUpgrade: echo\r\n\r\n",
		"PUT / HTTP/1.1\r\nHost: a\r\nUpgrade: echo\r\nContent-Length: 2\r\n\r\nhi",
	} {
		dial(t, s).send(request).expect(http.StatusInternalServerError, refusal("InternalError"))
		await(t, (<-held).closed)
	}
}

func TestReasonStaysOnTheStatusLine(t *testing.T) {
	s := start(t, always(&web.Response{Status: http.StatusTeapot, Reason: "Short\r\nand: stout"}))
	if head := dial(t, s).ask("GET /").head(); !strings.HasPrefix(head, "HTTP/1.1 418 Short  and: stout\r\n") {
		t.Errorf("got %q", head)
	}
}
