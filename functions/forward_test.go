package functions_test

import (
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions/d1"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// An edge node has no objects, so every call that it makes of one crosses the network.

func TestRPCAcrossNodes(t *testing.T) {
	c := newTrio(t)
	c.a.deployRPC(60_000)
	if report, err := c.edge.run(get("test", "/checks")); report != "all passed" {
		t.Errorf("%v\n%s", err, report)
	}
	c.edge.answers(get("test", "/subscribe"), "")
	c.a.eventually("breaking the callback", func() bool { return c.a.mentions("/publish", "the RPC stub is broken") })
}

func TestBodiesStreamAcrossNodes(t *testing.T) {
	c := newTrio(t)
	c.a.house(`cancelled = false
		fetch(request) {
			switch (new URL(request.url).search) {
			case "?ignore": return new Response("ignored", {status: 202})
			case "?throw": throw new RangeError("too far")
			case "?broken": return new Response(new ReadableStream({pull(c) { c.error(new Error("snapped")) }}))
			case "?endless": return new Response(new ReadableStream({pull(c) { c.enqueue(new Uint8Array(9999)) }, cancel: () => { this.cancelled = true }}))
			case "?cancelled": return new Response(this.cancelled)
			}
			return new Response(request.body)
		}`, `return room.fetch(request).catch((e) => new Response(e + " " + e.remote))`)
	large := strings.Repeat(rand.Text(), 200_000)
	for query, want := range map[string]string{"": large, "ignore": "ignored", "throw": "RangeError: too far true"} {
		call := put(newBody(large))
		call.Request.Query = query
		c.edge.answers(call, want)
	}
	call := get("test", "/")
	call.Request.Query = "broken"
	_, err := c.edge.run(call)
	c.a.fails(err, io.ErrUnexpectedEOF, "snapped")

	call.Request.Query = "endless"
	result, err := c.edge.Run(t.Context(), call)
	c.a.check(err)
	_, err = io.CopyN(io.Discard, result.Response.Body, 1<<20)
	c.a.check(errors.Join(err, result.Response.Close()))
	call.Request.Query = "cancelled"
	c.a.eventually("cancelling the stream", func() bool { got, _ := c.b.run(call); return got == "true" })
}

// client is a WebSocket to the script "test".
type client struct {
	*wspipe.End
	f     *fixture
	heard chan wspipe.Message
}

func (f *fixture) dialSocket() *client {
	f.Helper()
	call := get("test", "/")
	call.Request.Header.Set("upgrade", "websocket")
	result, err := f.Run(f.Context(), call)
	f.check(err)
	c := &client{End: result.Response.Body.(*wspipe.End), f: f, heard: make(chan wspipe.Message, 16)}
	c.Listen(func(m wspipe.Message) { c.heard <- m })
	f.Cleanup(func() { c.Close() })
	return c
}

func (c *client) hears(kind wspipe.Kind, code int, data string) {
	c.f.Helper()
	select {
	case m := <-c.heard:
		if m.Kind != kind || m.Code != code || string(m.Data) != data {
			c.f.Errorf("heard %d %d %.50q, want %d %d %.50q", m.Kind, m.Code, m.Data, kind, code, data)
		}
	case <-time.After(20 * time.Second):
		c.f.Fatalf("never heard %.50q", data)
	}
}

func TestWebSocketsAcrossNodes(t *testing.T) {
	c := newTrio(t)
	deploy := func() {
		c.b.house(`fetch(request) {
				if (!request.headers.has("upgrade")) return new Response(this.ctx.getWebSockets().length)
				const [client, server] = Object.values(new WebSocketPair())
				this.ctx.acceptWebSocket(server)
				server.send("welcome")
				return new Response(null, {status: 101, webSocket: client})
			}
			webSocketMessage(_, message) { for (const s of this.ctx.getWebSockets()) s.send(message) }
			webSocketClose(socket, code) { for (const s of this.ctx.getWebSockets()) if (s !== socket) s.send("left " + code) }`, askRoom)
	}
	deploy()
	near, far, leaver, dropper := c.a.dialSocket(), c.edge.dialSocket(), c.edge.dialSocket(), c.edge.dialSocket()
	large := strings.Repeat("x", 3<<20)
	far.Send(wspipe.Message{Kind: wspipe.Binary, Data: []byte(large)}, false)
	for _, each := range []*client{near, far, leaver, dropper} {
		each.hears(wspipe.Text, 0, "welcome")
		each.hears(wspipe.Binary, 0, large)
	}
	leaver.Send(wspipe.Message{Kind: wspipe.Close, Code: 4000, Data: []byte("bye")}, false)
	leaver.hears(wspipe.Close, 4000, "bye")
	far.hears(wspipe.Text, 0, "left 4000")
	dropper.Close()
	far.hears(wspipe.Text, 0, "left 1006")

	// A deploy puts it to sleep, and it must wake where its sockets are.
	deploy()
	c.awake(0, 0)
	c.b.answers(get("test", "/"), "2")
	c.awake(1, 0)

	c.Cut(0)
	far.hears(wspipe.Broken, wspipe.CodeRestart, "the Durable Object's node was lost")
	for _, code := range []string{"4000", "1006", "1006"} {
		near.hears(wspipe.Text, 0, "left "+code)
	}
	c.a.check(c.Nodes[0].Drain(t.Context(), c.Nodes[0].Self().ID))
	near.hears(wspipe.Broken, wspipe.CodeRestart, "the Durable Object has moved")
}

func TestAnImportRunsOnceAndIsKnownToEveryNode(t *testing.T) {
	c, ctx, root := newTrio(t), t.Context(), access.Caller{User: access.RootUser, Root: true}
	_, err := c.a.Databases().Create(ctx, root, "shop")
	c.a.check(err)
	open := func(f *fixture) *d1.Session {
		session, err := f.Databases().Open(ctx, root, "shop")
		f.check(err)
		return session
	}
	a, b, edge := open(c.a), open(c.b), open(c.edge)
	load := func(sql string, through ...*d1.Session) error {
		file, err := a.BeginUpload(ctx)
		c.a.check(errors.Join(err, c.b.Databases().Upload(ctx, file, strings.NewReader(sql), int64(len(sql)))))
		var ids []string
		for _, session := range through {
			if id, err := session.Import(ctx, file); !errors.Is(err, d1.ErrNoFile) { // as it is once imported
				c.a.check(err)
				ids = append(ids, id)
			}
		}
		for _, id := range ids {
			if _, failure := a.Await(ctx, id); !errors.Is(failure, d1.ErrNoFile) {
				err = errors.Join(err, failure)
			}
		}
		return err
	}
	c.a.check(load("CREATE TABLE IF NOT EXISTS t(n); INSERT INTO t VALUES (1);", edge, b))
	c.a.fails(load("INSERT INTO missing VALUES (1);", b), d1.ErrSQL, "no such table")
	rows, err := edge.Query(ctx, []d1.Statement{{SQL: "SELECT count(*) AS n FROM t"}}, false)
	if err != nil || !strings.Contains(string(rows), `{"n":1}`) {
		t.Errorf("the table has %s (%v)", rows, err)
	}
}
