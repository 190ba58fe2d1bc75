// Package websocket is the server's end of a WebSocket (RFC 6455).
package websocket

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
)

const acceptSalt = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

// ErrHandshake means that a request does not open a WebSocket.
var ErrHandshake = errors.New("this address takes only a WebSocket, of version 13")

// Accept answers a client's handshake, agreeing to protocol if the client offers
// it. Once the answer has left, serve has the socket until it returns.
func Accept(r *web.Request, protocol string, serve func(context.Context, *Conn)) (*web.Response, error) {
	key := r.Header.Get("sec-websocket-key")
	nonce, err := base64.StdEncoding.DecodeString(key)
	if err != nil || len(nonce) != 16 || r.Method != http.MethodGet || r.Length != 0 || r.Header.Get("sec-websocket-version") != "13" ||
		!lists(r, "connection", "upgrade") || !lists(r, "upgrade", "websocket") {
		return nil, ErrHandshake
	}
	proof := sha1.Sum([]byte(key + acceptSalt))
	response := &web.Response{
		Status:  http.StatusSwitchingProtocols,
		Upgrade: func(ctx context.Context, c net.Conn) { serve(ctx, &Conn{conn: c}) },
	}
	response.Header.Add("upgrade", "websocket")
	response.Header.Add("sec-websocket-accept", base64.StdEncoding.EncodeToString(proof[:]))
	if protocol != "" && lists(r, "sec-websocket-protocol", protocol) {
		response.Header.Add("sec-websocket-protocol", protocol)
	}
	return response, nil
}

func lists(r *web.Request, field, token string) bool {
	for item := range strings.SplitSeq(r.Header.Get(field), ",") {
		if strings.EqualFold(strings.TrimSpace(item), token) {
			return true
		}
	}
	return false
}
