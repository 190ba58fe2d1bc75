package host

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/ledgestore/ledge/functions/internal/coding"
	"github.com/ledgestore/ledge/functions/internal/tail"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// FetchEvent is a request to an object's fetch handler.
type FetchEvent struct {
	Request *web.Request
	CF      []byte        // request.cf in JSON, or nil
	CPU     time.Duration // its allowance, or zero for the script's

	Response *web.Response
}

// Fetch sends e to an object. Like a Fetcher, it may go on reading the request's
// body until the answer is closed.
func Fetch(ctx context.Context, object Target, e *FetchEvent) (*web.Response, error) {
	if r := e.Request; r.Body != nil && r.Length >= 0 {
		r.Header.Set("content-length", strconv.FormatInt(r.Length, 10))
	}
	wait, err := object.Visit(ctx, e)
	if err == nil {
		err = wait()
	}
	if err != nil {
		return nil, err
	}
	return e.Response, nil
}

// objectFetcher returns where a stub's fetch leads, for the call being prepared.
func (x *Exchange) objectFetcher(m *wire.Subrequest) (Fetcher, error) {
	object, err := x.object(m.Object)
	return func(ctx context.Context, r *web.Request) (*web.Response, error) {
		return Fetch(ctx, object, &FetchEvent{Request: r, CF: m.CF})
	}, err
}

func (e *FetchEvent) frame(x *Exchange) (wire.Kind, wire.Message) {
	r := e.Request
	m := &wire.ObjectRequest{Request: wire.Request{Method: r.Method, URL: r.URL(), Header: r.Header, CF: e.CF}, CPU: e.CPU}
	if data, ok := AtHand(r.Body); ok {
		m.Body = wire.Body{Place: wire.Inline, Data: data, Length: int64(len(data))}
	} else if r.Body != nil {
		m.Body = x.lendForVisit(&handle{body: r.Body, length: r.Length})
	}
	return wire.VisitFetch, m
}

// AtHand returns a short body that is already in memory, which saves a round trip.
func AtHand(body io.Reader) ([]byte, bool) {
	if u, ok := body.(*upload); ok {
		body = u.source
	}
	if b, ok := body.(*web.Buffer); ok && b.Len() <= wire.InlineBytes {
		return b.Bytes(), true
	}
	return nil, false
}

func (e *FetchEvent) accept(x *Exchange, payload []byte) error {
	var m wire.Response
	if err := wire.Decode(payload, &m); err != nil {
		return err
	}
	if err := m.Check(); err != nil {
		return violation("%v", err)
	}
	content, err := x.claim(m.Body)
	if err != nil {
		return err
	}
	response := newResponse(&m, content, e.Request.Method)
	if err := x.checkUpgrade(e.Request, response); err != nil {
		return err
	}
	e.Response = response
	if d, ok := coding.Beneath(content.body).(*download); ok {
		d.keep()
	}
	if response.Header.Has("content-encoding") && response.Status != http.StatusSwitchingProtocols {
		x.world.Coder().Encode(e.Response, m.Encoded)
	}
	return nil
}

func (e *FetchEvent) discard() { _ = e.Response.Close() } // it was never read

func (e *FetchEvent) describe() invoke.TraceEvent {
	event := tail.Describe(&invoke.Call{Request: e.Request, CF: e.CF})
	if e.Response != nil {
		event.Response = &invoke.TraceResponse{Status: e.Response.Status}
	}
	return event
}
