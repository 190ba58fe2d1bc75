// Package websocket is the server's end of a WebSocket (RFC 6455): its handshake,
// and the little that a tail needs after it.
package websocket

import (
	"context"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/wspipe"
)

const protocolField = "sec-websocket-protocol"

// ErrHandshake means that a request does not open a WebSocket.
var ErrHandshake = errors.New("this address takes only a WebSocket, of version 13")

// Accept answers a client's handshake, agreeing to protocol if the client offers
// it. Once the answer has left, serve has the socket until it returns.
func Accept(r *web.Request, protocol string, serve func(context.Context, *Conn)) (*web.Response, error) {
	response, err := agree(r)
	if err != nil {
		return nil, err
	}
	response.Upgrade = func(ctx context.Context, c net.Conn) { serve(ctx, &Conn{conn: c}) }
	if protocol != "" && r.Header.Lists(protocolField, protocol) {
		response.Header.Add(protocolField, protocol)
	}
	return response, nil
}

// Relay checks a client's handshake, and then asks for a script's answer. If
// that has a WebSocket, the client is joined to it.
func Relay(r *web.Request, ask func() *web.Response) (*web.Response, error) {
	response, err := agree(r)
	if err != nil {
		return nil, err
	}
	answer := ask()
	end, ok := answer.Body.(*wspipe.End)
	if !ok {
		return answer, nil
	}
	for _, f := range answer.Header {
		if f.Name == protocolField || !strings.HasPrefix(f.Name, "sec-websocket-") { // the rest were another hop's
			response.Header.Add(f.Name, f.Value)
		}
	}
	response.Body = end
	response.Upgrade = func(ctx context.Context, c net.Conn) { end.Attach(ctx, c, wspipe.Server) }
	return response, nil
}

func agree(r *web.Request) (*web.Response, error) {
	key := r.Header.Get("sec-websocket-key")
	nonce, err := base64.StdEncoding.DecodeString(key)
	if err != nil || len(nonce) != 16 || r.Method != http.MethodGet || r.Length != 0 || r.Header.Get("sec-websocket-version") != "13" ||
		!r.Header.Lists("connection", "upgrade") || !r.WantsWebSocket() {
		return nil, ErrHandshake
	}
	header := web.Header{{Name: "upgrade", Value: "websocket"}, {Name: "sec-websocket-accept", Value: wspipe.Proof(key)}}
	return &web.Response{Status: http.StatusSwitchingProtocols, Header: header}, nil
}
