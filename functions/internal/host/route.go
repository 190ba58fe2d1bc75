package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nlnwa/whatwg-url/url"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

// route decides where a script's request goes, or refuses it.
func (x *Exchange) route(m *wire.Subrequest) (d *download, err error) {
	d = &download{}
	if d.ctx, d.stop, err = x.fetches.begin(x.ctx, m.Ticket); err != nil {
		return nil, err
	}
	if x.resident != nil { // which would gather tickets for as long as it lives
		context.AfterFunc(d.ctx, func() {
			x.mu.Lock()
			defer x.mu.Unlock()
			delete(x.fetches.stops, m.Ticket)
		})
	}
	if err = x.direct(d, m); err != nil {
		d.stop(err)
		return nil, err
	}
	return d, nil
}

// direct gives d its request and its fetcher.
func (x *Exchange) direct(d *download, m *wire.Subrequest) error {
	if len(m.CF) > limits.HeaderBytes || len(m.CF) > 0 && !json.Valid(m.CF) {
		return errors.New("the request's cf is invalid")
	}
	d.request = &web.Request{Method: m.Method, Header: m.Header, Client: x.call.Request.Client}
	own, err := x.address(d.request, m)
	switch {
	case err != nil:
	case m.Object != nil:
		d.fetcher, err = x.objectFetcher(m)
	case own && x.call.Bucket != nil:
		d.fetcher, d.direct = x.call.Origin, true
	case m.Binding == "":
		d.fetcher = x.world.Onward(&x.call, own)
	default:
		if d.fetcher = x.world.Fetcher(m, &x.call); d.fetcher == nil {
			err = fmt.Errorf("this request has no binding %.70q", m.Binding)
		}
	}
	return err
}

// address gives r the URL of m, and reports whether that is on the host that the script stands before.
func (x *Exchange) address(r *web.Request, m *wire.Subrequest) (own bool, err error) {
	incoming := x.call.Request
	own = m.Binding == "" && m.Object == nil && x.call.Origin != nil
	if own && m.URL == incoming.URL() { // spelled exactly as the client did
		r.Scheme, r.Host, r.Path, r.Query = incoming.Scheme, incoming.Host, incoming.Path, incoming.Query
		return true, nil
	}
	target, err := url.Parse(m.URL)
	if err != nil || target.Scheme() != "http" && target.Scheme() != "https" {
		return false, fmt.Errorf("fetch %.200q: only http and https URLs can be fetched", m.URL)
	}
	r.Scheme, r.Host, r.Path, r.Query = target.Scheme(), target.Host(), target.Pathname(), target.Query()
	if own = own && sameHost(target, incoming); own {
		r.Scheme, r.Host = incoming.Scheme, incoming.Host
	}
	return own, nil
}

func sameHost(target *url.Url, r *web.Request) bool {
	own, err := url.Parse(r.Scheme + "://" + r.Host)
	return err == nil && target.Host() == own.Host()
}
