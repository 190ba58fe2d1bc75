package host

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nlnwa/whatwg-url/url"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

func (x *Exchange) prepareFetch(payload []byte) (job, error) {
	var m wire.Request
	if err := wire.Decode(payload, &m); err != nil {
		return nil, err
	}
	if err := m.Check(); err != nil {
		return nil, violation("%v", err)
	}
	x.fetches++
	request, refusal := x.route(m)
	if refusal != nil && m.Body.Place != wire.InRunner {
		return nil, refusal // leaving the request's body unspent, for a pass-through
	}
	content, err := x.claim(m.Body)
	if err != nil {
		return nil, err
	}
	release := x.borrow(content)
	return func() (wire.Message, error) {
		defer release()
		defer content.close()
		if refusal != nil {
			return nil, refusal
		}
		setBody(request, content)
		return x.askOrigin(request)
	}, nil
}

// route turns a script's request into one for the origin, or refuses it.
func (x *Exchange) route(m wire.Request) (*web.Request, error) {
	incoming := x.call.Request
	switch {
	case x.fetches > limits.Subrequests:
		return nil, fmt.Errorf("too many subrequests: the limit is %d", limits.Subrequests)
	case x.call.Origin == nil:
		return nil, fmt.Errorf("fetch %.200q: outbound fetch is not supported, and this request is not to a bucket", m.URL)
	}
	request := &web.Request{
		Method: m.Method, Header: m.Header, Client: incoming.Client,
		Scheme: incoming.Scheme, Host: incoming.Host, Path: incoming.Path, Query: incoming.Query,
	}
	if m.URL == incoming.URL() {
		return request, nil // spelled exactly as the client did
	}
	target, err := url.Parse(m.URL)
	if err != nil || !sameHost(target, incoming) {
		return nil, fmt.Errorf("fetch %.200q: outbound fetch is not supported; only %s can be reached", m.URL, incoming.Host)
	}
	request.Path, request.Query = target.Pathname(), target.Query()
	return request, nil
}

func sameHost(target *url.Url, r *web.Request) bool {
	own, err := url.Parse(r.Scheme + "://" + r.Host)
	return err == nil && target.Host() == own.Host() && (target.Scheme() == "http" || target.Scheme() == "https")
}

// setBody attaches content, correcting a length copied from another message.
func setBody(r *web.Request, content *handle) {
	r.Body, r.Length = content.body, content.length
	if declaredLength(r.Header) != r.Length {
		r.Header.Delete("content-length")
	}
}

func (x *Exchange) askOrigin(request *web.Request) (wire.Message, error) {
	ctx, finished := x.callContext()
	defer finished()

	response, err := x.call.Origin(ctx, request)
	if err != nil {
		x.noteIOError(err)
		return nil, fmt.Errorf("fetch: %w", err)
	}
	m := &wire.Response{Status: response.Status, Header: response.Header}
	if response.Length > 0 || response.Length == 0 && response.Body != nil {
		m.Header = append(slices.Clip(m.Header), web.Field{Name: "content-length", Value: strconv.FormatInt(response.Length, 10)})
	}
	if response.Body != nil {
		m.Body = x.lend(&handle{body: response.Body, length: response.Length})
	}
	return m, nil
}
