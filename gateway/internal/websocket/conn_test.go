package websocket

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"testing"

	"github.com/gobwas/ws"

	"github.com/ledgestore/ledge/internal/web"
)

func TestHandshake(t *testing.T) {
	whole := web.Header{ // the key and its proof are RFC 6455's example
		{Name: "connection", Value: "keep-alive, Upgrade"}, {Name: "upgrade", Value: "WebSocket"},
		{Name: "sec-websocket-version", Value: "13"}, {Name: "sec-websocket-key", Value: "dGhlIHNhbXBsZSBub25jZQ=="},
	}
	response, err := Accept(&web.Request{Method: http.MethodGet, Header: whole}, "unasked", nil)
	if err != nil || response.Header.Get("sec-websocket-accept") != "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=" || response.Header.Has("sec-websocket-protocol") {
		t.Errorf("got %v, %v", response, err)
	}
	for i, f := range whole {
		if _, err := Accept(&web.Request{Method: http.MethodGet, Header: slices.Delete(slices.Clone(whole), i, i+1)}, "", nil); !errors.Is(err, ErrHandshake) {
			t.Errorf("without %s: got %v", f.Name, err)
		}
	}
}

func TestDrainAnswersPingsAndRefusesBadFrames(t *testing.T) {
	for want, last := range map[ws.StatusCode][]byte{
		ws.StatusNormalClosure: ws.MustCompileFrame(ws.MaskFrame(ws.NewCloseFrame(nil))),
		ws.StatusProtocolError: {0x83, 0},
		ws.StatusMessageTooBig: {0x81, 127, 0, 0, 1, 0, 0, 0, 0, 0},
	} {
		near, far := net.Pipe()
		go func() {
			(&Conn{conn: far}).Drain()
			far.Close()
		}()
		go func() {
			_, _ = near.Write(slices.Concat(
				ws.MustCompileFrame(ws.NewTextFrame([]byte(`{"debug":false}`))), // unmasked, as wrangler's is
				ws.MustCompileFrame(ws.MaskFrame(ws.NewFrame(ws.OpText, false, []byte("in ")))),
				ws.MustCompileFrame(ws.MaskFrame(ws.NewPingFrame([]byte("there?")))),
				ws.MustCompileFrame(ws.MaskFrame(ws.NewFrame(ws.OpContinuation, true, []byte("parts")))),
				last,
			))
		}()
		all, _ := io.ReadAll(near)
		replies := bytes.NewReader(all)
		pong, closing := ws.MustReadFrame(replies), ws.MustReadFrame(replies) //nolint:staticcheck // Deprecated for trusting a peer's length, and this one is ours.
		code, _ := ws.ParseCloseFrameData(closing.Payload)
		if pong.Header.OpCode != ws.OpPong || string(pong.Payload) != "there?" || code != want {
			t.Errorf("got %q and then code %d, want %d", pong.Payload, code, want)
		}
	}
}
