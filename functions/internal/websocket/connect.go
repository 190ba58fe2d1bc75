package websocket

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/events"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/weburl"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/wspipe"
)

const protocolField = "sec-websocket-protocol"

// connect is new WebSocket(url, protocols). Its handshake is a fetch like any other.
func (a *API) connect(call js.Call, emitter *events.Emitter) *Socket {
	s := &Socket{Emitter: emitter, api: a, task: a.task(), use: connecting, asBlob: a.asBlob, halfOpen: a.halfOpen}
	s.url, s.ticket.ID = a.realm.Text(call, 0), s.task.NextID()

	m := &wire.Subrequest{Ticket: s.ticket}
	m.Method, m.URL = http.MethodGet, a.handshakeURL(s.url)
	m.Header.Add("upgrade", "websocket")
	if protocols := a.protocols(call.Argument(1)); len(protocols) > 0 {
		m.Header.Add(protocolField, strings.Join(protocols, ", "))
	}
	a.realm.Must(m.Check())
	var answer wire.Response
	s.task.Call(wire.CallFetch, m, &answer, func(err error) { s.connected(&answer, err) })
	return s
}

func (a *API) handshakeURL(text string) string {
	target, err := weburl.Parse(text)
	switch {
	case err != nil:
		panic(a.events.Exception("SyntaxError", "The WebSocket's URL %.200q is invalid.", text))
	case target.Scheme() != "ws" && target.Scheme() != "wss":
		panic(a.events.Exception("SyntaxError", "A WebSocket's URL must start with ws: or wss:."))
	case strings.Contains(text, "#"):
		panic(a.events.Exception("SyntaxError", "A WebSocket's URL cannot have a fragment."))
	}
	return "http" + strings.TrimPrefix(target.Href(true), "ws")
}

func (a *API) protocols(value goja.Value) (names []string) {
	add := func(item goja.Value) bool {
		name := item.String()
		if !wire.IsToken(name) || slices.Contains(names, name) {
			panic(a.events.Exception("SyntaxError", "The subprotocol %.40q is invalid or repeated.", name))
		}
		names = append(names, name)
		return true
	}
	if _, list := value.(*goja.Object); list {
		a.realm.ForOf(value, add)
	} else if !goja.IsUndefined(value) {
		add(value)
	}
	return names
}

func (s *Socket) connected(answer *wire.Response, err error) {
	switch {
	case s.sentClose:
		err = errors.New("close() was called first")
	case err == nil && answer.Status != http.StatusSwitchingProtocols:
		err = fmt.Errorf("the server answered with status %d, not 101", answer.Status)
	}
	if err != nil {
		if body := s.task.Import(answer.Body); body != nil {
			body.Cancel()
		}
		s.broken = true
		s.FireError("Failed to establish the WebSocket connection: " + err.Error())
		s.FireClose(wspipe.CodeLost, "Failed to establish websocket connection", false)
		return
	}
	s.id, s.protocol = int64(answer.Body.ID), answer.Header.Get(protocolField)
	s.become(accepted)
	s.Fire("open")
}
