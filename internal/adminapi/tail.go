package adminapi

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/gobwas/ws/wsutil"

	"github.com/ledgestore/ledge/internal/invoke"
)

// TailProtocol is the subprotocol of a tail's WebSocket.
const TailProtocol = "trace-v1"

// TailFilter chooses traces, as in Cloudflare's API. What is empty allows all.
type TailFilter struct {
	Outcomes     []string    `json:"outcome,omitempty"`
	Methods      []string    `json:"method,omitempty"`
	Clients      []string    `json:"client_ip,omitempty"`
	Header       *TailHeader `json:"header,omitempty"`
	Text         string      `json:"query,omitempty"` // in a log line or an exception
	Version      string      `json:"scriptVersion,omitempty"`
	SamplingRate float64     `json:"sampling_rate,omitempty"`
}

// TailHeader asks for requests with a header whose value holds Text.
type TailHeader struct {
	Name string `json:"key"`
	Text string `json:"query,omitempty"`
}

// Tail is a stream of a script's traces. It must be closed.
type Tail struct {
	socket io.ReadWriteCloser
	stop   func() bool
}

// Tail hears every event of a script that ends from now until ctx does.
func (c *Client) Tail(ctx context.Context, script string, filter TailFilter) (*Tail, error) {
	spelled, err := json.Marshal(filter)
	if err != nil {
		return nil, err
	}
	request, err := c.newRequest(ctx, http.MethodGet, scriptPath(script, "/tail?filter="+url.QueryEscape(string(spelled))), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Sec-WebSocket-Version", "13")
	request.Header.Set("Sec-WebSocket-Key", base64.StdEncoding.EncodeToString([]byte(rand.Text()[:16])))
	request.Header.Set("Sec-WebSocket-Protocol", TailProtocol)
	socket, err := c.upgrade(request, "websocket")
	if err != nil {
		return nil, err
	}
	return &Tail{socket: socket, stop: context.AfterFunc(ctx, func() { _ = socket.Close() })}, nil
}

// Next waits for the next trace.
func (t *Tail) Next() (trace invoke.Trace, _ error) {
	text, err := wsutil.ReadServerText(t.socket)
	if closed, ok := errors.AsType[wsutil.ClosedError](err); ok {
		return trace, errors.New(closed.Reason)
	}
	if err != nil {
		return trace, fmt.Errorf("lost the server: %w", err)
	}
	err = json.Unmarshal(text, &trace)
	return trace, err
}

// Close ends the tail.
func (t *Tail) Close() error {
	t.stop()
	return t.socket.Close()
}
