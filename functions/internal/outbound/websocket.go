package outbound

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// stallBytes must leave within limits.AnswerTime, or the origin has stopped reading.
const stallBytes = 64 << 10

// Pipe makes a WebSocket that counts as the script's. One too many is broken from the start.
func (c *Client) Pipe(script string) (a, b *wspipe.End) {
	release, err := c.sockets.Take(context.Background(), script, 1)
	if err != nil {
		release = func() {}
	}
	a, b = wspipe.New(wspipe.Quota{Release: release, Take: func(bytes int64) (func(), bool) {
		release, err := c.backlogs.Take(context.Background(), script, bytes)
		return release, err == nil
	}})
	if err != nil {
		a.Break(wspipe.CodeTryLater, fmt.Sprintf("too many WebSockets: a script may have %d", limits.WebSockets/2))
	}
	return a, b
}

// offerUpgrade makes a request a handshake of our own, whatever a client's had
// that the script copied. No extension is offered.
func offerUpgrade(h http.Header) {
	var nonce [16]byte
	_, _ = rand.Read(nonce[:]) // it never fails
	h.Set("Connection", "Upgrade")
	h.Set("Upgrade", "websocket")
	h.Set("Sec-WebSocket-Version", "13")
	h.Set("Sec-WebSocket-Key", base64.StdEncoding.EncodeToString(nonce[:]))
	h.Del("Sec-WebSocket-Extensions")
}

// upgraded makes an origin's 101 into an answer whose body is a WebSocket. The
// socket counts as an open fetch until it is over.
func (c *Client) upgraded(script string, t *transfer, asked http.Header, answer *http.Response) (*web.Response, error) {
	conn, ok := answer.Body.(io.ReadWriteCloser)
	if err := checkUpgrade(asked, answer.Header, ok); err != nil {
		_ = answer.Body.Close() // it was never read
		t.end()
		return nil, err
	}
	ours, theirs := c.Pipe(script)
	go func() {
		defer t.end()
		defer conn.Close()
		ours.Attach(c.life, impatient{conn}, wspipe.Client)
	}()
	return &web.Response{Status: answer.StatusCode, Header: headerOf(answer.Header), Body: theirs}, nil
}

func checkUpgrade(asked, answer http.Header, switched bool) error {
	offered := strings.FieldsFunc(strings.Join(asked.Values("Sec-WebSocket-Protocol"), ","), func(r rune) bool { return r == ',' || r == ' ' })
	switch protocol := answer.Get("Sec-WebSocket-Protocol"); {
	case !switched || !strings.EqualFold(answer.Get("Upgrade"), "websocket"):
		return errors.New("the origin answered with status 101, but not with a WebSocket")
	case answer.Get("Sec-WebSocket-Accept") != wspipe.Proof(asked.Get("Sec-WebSocket-Key")):
		return errors.New("the origin's Sec-WebSocket-Accept is wrong")
	case answer.Get("Sec-WebSocket-Extensions") != "":
		return errors.New("the origin chose a WebSocket extension that was not offered")
	case protocol != "" && !slices.Contains(offered, protocol):
		return fmt.Errorf("the origin chose the subprotocol %.40q, which was not offered", protocol)
	}
	return nil
}

// impatient hangs up on an origin that stops reading.
type impatient struct{ io.ReadWriteCloser }

func (c impatient) Write(p []byte) (written int, err error) {
	alarm := time.AfterFunc(limits.AnswerTime, func() { _ = c.Close() }) // which fails the write
	defer alarm.Stop()
	for piece := range slices.Chunk(p, stallBytes) {
		n, err := c.ReadWriteCloser.Write(piece)
		if written += n; err != nil {
			return written, err
		}
		alarm.Reset(limits.AnswerTime)
	}
	return written, nil
}
