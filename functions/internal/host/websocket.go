package host

import (
	"net/http"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// webSockets is an exchange's account of its WebSockets, under its lock. The ends
// themselves are among its handles, or in its roster.
type webSockets struct {
	answer *wspipe.End // the one that the request was answered with
	roster *roster     // of a Durable Object
}

// upgraded reports whether the request lives on as a WebSocket.
func (s *webSockets) upgraded() bool { return s.answer != nil && s.answer.Open() }

// checkUpgrade refuses, and closes, a WebSocket that request cannot take. The lock is held.
func (x *Exchange) checkUpgrade(request *web.Request, response *web.Response) error {
	end, socket := response.Body.(*wspipe.End)
	var reason string
	switch {
	case socket != (response.Status == http.StatusSwitchingProtocols):
		reason = "a WebSocket and status 101 go together"
	case !socket:
		return nil
	case x.call.Bucket != nil:
		reason = "a script that is attached to a bucket cannot answer with a WebSocket"
	case !request.WantsWebSocket():
		reason = `the script answered with a WebSocket, but the request has no header "Upgrade: websocket"`
	default:
		if x.resident == nil {
			x.webSockets.answer = end
		}
		return nil
	}
	go response.Close() //nolint:errcheck // it was never read, and closing may need the lock
	return failed(reason)
}

func (x *Exchange) handleSocket(f wire.Frame) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	switch {
	case x.ended:
		return nil
	case f.Kind == wire.SocketPair:
		return x.makePair(f.ID)
	case f.Kind == wire.SocketSend:
		return x.sendMessage(f.Payload)
	case f.Kind == wire.CallNextMessage:
		return x.awaitMessage(f)
	}
	return x.changeRoster(f)
}

func (x *Exchange) makePair(id uint32) error {
	if id < wire.FirstPairHandle || id%2 != 0 || x.handles[id] != nil || x.handles[id+1] != nil {
		return violation("invalid pair %d", id)
	}
	if len(x.handles) >= 2*limits.WebSockets { // far past the point where each is broken from the start
		return violation("too many WebSockets")
	}
	if x.handles == nil {
		x.handles = map[uint32]*handle{}
	}
	a, b := x.world.Pipe()
	x.handles[id], x.handles[id+1] = &handle{body: a}, &handle{body: b}
	x.mostHandles = max(x.mostHandles, len(x.handles))
	return nil
}

func (x *Exchange) sendMessage(payload []byte) error {
	var m wire.SocketMessage
	if err := wire.Decode(payload, &m); err != nil {
		return err
	}
	if m.Kind > wspipe.Close || m.Kind == wspipe.Close && (m.Code != wspipe.CodeNone && !wspipe.Sendable(m.Code) || len(m.Data) > wspipe.ReasonBytes) {
		return violation("an invalid WebSocket message")
	}
	if m.Socket >= wire.FirstRosterID {
		r, err := x.ownRoster()
		if err == nil {
			r.send(&m)
		}
		return err
	}
	if h := x.handles[uint32(m.Socket)]; h != nil {
		if end, ok := h.body.(interface{ Send(wspipe.Message, bool) }); ok {
			end.Send(m.Message, m.More)
		}
	}
	return nil
}
