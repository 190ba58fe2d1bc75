// Package tail sends a script's traces over a WebSocket, in Cloudflare's
// trace-v1 protocol: one JSON text message for each event.
package tail

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/websocket"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// pingEvery keeps proxies from closing a quiet socket, and finds a lost client.
const pingEvery = 30 * time.Second

// Open answers a WebSocket's handshake. The tail is listening before the client
// hears that, and lasts until either side leaves or ctx ends.
func Open(ctx context.Context, r *web.Request, scripts *functions.Service, script string, filters Filters) (*web.Response, error) {
	var traces <-chan invoke.Trace
	response, err := websocket.Accept(r, adminapi.TailProtocol, func(ctx context.Context, socket *websocket.Conn) {
		send(ctx, socket, traces, filters)
	})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	if traces, err = scripts.Tail(ctx, script); err != nil {
		stop()
		return nil, err
	}
	response.Body = subscription{stop: stop}
	return response, nil
}

// subscription is a body only so that the edge ends it, however the socket does.
type subscription struct{ stop func() }

func (subscription) Read([]byte) (int, error) { return 0, io.EOF }

func (s subscription) Close() error {
	s.stop()
	return nil
}

func send(ctx context.Context, socket *websocket.Conn, traces <-chan invoke.Trace, filters Filters) {
	left := make(chan struct{})
	go func() {
		defer close(left)
		socket.Drain()
	}()
	defer socket.Await(left)

	pings := time.NewTicker(pingEvery)
	defer pings.Stop()
	for err := error(nil); err == nil; {
		select {
		case <-left:
			return
		case <-ctx.Done():
			socket.Leave("the server is stopping")
			return
		case <-pings.C:
			err = socket.Ping()
		case trace, ok := <-traces:
			if !ok {
				socket.Leave("the tail has ended")
				return
			}
			if filters.pass(&trace) {
				err = sendTrace(socket, &trace)
			}
		}
	}
}

func sendTrace(socket *websocket.Conn, trace *invoke.Trace) error {
	text, err := json.Marshal(trace)
	if err != nil {
		return err
	}
	return socket.SendText(text)
}
