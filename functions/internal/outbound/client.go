// Package outbound is how scripts reach the network. Every connection, of whatever
// protocol, is made by a dialer.Dialer, which holds the address rules.
package outbound

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/share"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/dialer"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	idleConns        = 256
	idleConnsPerHost = 64
	idleConnTime     = 30 * time.Second
)

// Client sends scripts' HTTP requests as they are: it follows no redirect,
// decodes nothing, keeps no cookie and takes no proxy from the environment.
type Client struct {
	transport *http.Transport
	open      *share.Pool

	sockets, backlogs *share.Pool
	life              context.Context // of the WebSockets that it opens
	stop              context.CancelFunc
}

// NewClient returns a Client that connects through d.
func NewClient(d *dialer.Dialer) *Client {
	life, stop := context.WithCancel(context.Background())
	return &Client{
		life: life, stop: stop,
		sockets:  share.New("WebSockets", limits.WebSockets, 0),
		backlogs: share.New("waiting messages", limits.WebSocketBacklogBytes, 0),
		open:     share.New("open fetches", limits.OpenFetches, limits.RoomWait),
		transport: &http.Transport{
			DialContext:            d.DialContext,
			ForceAttemptHTTP2:      true,
			DisableCompression:     true,
			TLSHandshakeTimeout:    limits.ConnectTime,
			MaxResponseHeaderBytes: limits.HeaderBytes,
			MaxIdleConns:           idleConns,
			MaxIdleConnsPerHost:    idleConnsPerHost,
			IdleConnTimeout:        idleConnTime,
			HTTP2:                  &http.HTTP2Config{MaxReceiveBufferPerStream: 256 << 10}, // what an unread answer can pin
		},
	}
}

// Close drops the connections that are kept for reuse, and ends the WebSockets.
func (c *Client) Close() {
	c.stop()
	c.transport.CloseIdleConnections()
}

// Fetch sends r for a script. It closes r's body, perhaps after it has returned,
// since an origin may answer while it is still reading. ctx covers both bodies.
func (c *Client) Fetch(ctx context.Context, script string, r *web.Request) (*web.Response, error) {
	release, err := c.open.Take(ctx, script, 1)
	if err != nil {
		if r.Body != nil {
			_ = r.Body.Close() // it was never read
		}
		return nil, err
	}
	t := newTransfer(ctx, release)
	request := t.request(r)
	answer, err := c.transport.RoundTrip(request)
	if t.answered(); err != nil {
		err = t.explain(err)
		t.end()
		return nil, err
	}
	if answer.StatusCode == http.StatusSwitchingProtocols && r.WantsWebSocket() {
		return c.upgraded(script, t, request.Header, answer)
	}
	_, statusText, _ := strings.Cut(answer.Status, " ")
	response := &web.Response{
		Status: answer.StatusCode, Reason: statusText, Header: headerOf(answer.Header),
		Body: &answerBody{answer.Body, t}, Length: answer.ContentLength,
	}
	if len(statusText) > limits.StatusTextBytes || !wire.IsFieldValue(statusText) {
		response.Reason = "" // or a script could not pass the answer on
	}
	switch status := response.Status; {
	case status < 200 || status > 599:
		_ = response.Close() // it was never read
		return nil, fmt.Errorf("the origin answered with status %d", status)
	case status == http.StatusNoContent || status == http.StatusNotModified:
		_ = response.Close() // it is empty
		response.Body = nil
	}
	return response, nil
}

func (t *transfer) request(r *web.Request) *http.Request {
	header := http.Header{}
	for _, f := range r.Header {
		if !describesHop(f.Name) && f.Name != "host" && f.Name != "expect" {
			header.Add(f.Name, f.Value)
		}
	}
	if !r.Header.Has("user-agent") {
		header.Set("User-Agent", "") // or Go would name itself
	}
	if r.WantsWebSocket() {
		offerUpgrade(header)
	}
	request := &http.Request{Method: r.Method, URL: urlOf(r), Header: header}
	if r.Body != nil && r.Length == 0 {
		_ = r.Body.Close() // Go would take a body of length 0 for one of unknown length
	} else if r.Body != nil {
		request.Body, request.ContentLength = &requestBody{r.Body, t}, r.Length
	}
	return request.WithContext(t.ctx)
}

// urlOf keeps the spelling of the path, which a signature may cover.
func urlOf(r *web.Request) *url.URL {
	u := &url.URL{Scheme: r.Scheme, Host: r.Host, Opaque: r.Path, RawQuery: r.Query}
	if strings.HasPrefix(r.Path, "//") { // which Opaque would send as a host
		u.Opaque = "//" + r.Host + r.Path
		if path, err := url.PathUnescape(r.Path); err == nil {
			u.Opaque, u.Path, u.RawPath = "", path, r.Path
		}
	}
	return u
}

func headerOf(h http.Header) (fields web.Header) {
	for _, key := range slices.Sorted(maps.Keys(h)) {
		if name := strings.ToLower(key); !describesHop(name) && !strings.Contains(name, " ") { // Go lets a space through
			for _, value := range h[key] {
				fields.Add(name, value)
			}
		}
	}
	return fields
}

// describesHop reports whether a header is about a connection, not its message.
func describesHop(name string) bool {
	switch name {
	case "connection", "content-length", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade":
		return true
	}
	return false
}
