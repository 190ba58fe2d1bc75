package cache

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/ledgestore/ledge/functions/internal/coding"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
)

// About what an entry and each of its headers take beside their text.
const entryBytes, fieldBytes = 512, 48

// Binding is one script's view of a Store.
type Binding struct {
	Store  *Store
	Script string
	Coder  coding.Coder
}

// Serve implements host.Binding.
func (b Binding) Serve(_ context.Context, op host.Operation) (host.Outcome, error) {
	var args wire.CacheArgs
	if err := json.Unmarshal(op.Args, &args); err != nil {
		return host.Outcome{}, fmt.Errorf("cache.%.40s: %w", op.Method, err)
	}
	k := key{b.Script, args.CacheKey}
	switch op.Method {
	case wire.CacheMatch:
		return b.match(k, args.Header), nil
	case wire.CachePut:
		return host.Outcome{}, b.put(k, args, op)
	case wire.CacheDelete:
		return host.Outcome{Value: b.Store.remove(k)}, nil
	}
	return host.Outcome{}, fmt.Errorf("a cache has no method %.40q", op.Method)
}

// put succeeds without storing what may not be kept or does not fit, as on Cloudflare.
func (b Binding) put(k key, args wire.CacheArgs, op host.Operation) error {
	s := b.Store
	e := &entry{key: k, head: args.CacheHead, stored: s.now(), holders: 1}
	defer s.release(e)
	e.head.Header = slices.Clone(args.Header)
	ttl := admit(&e.head, e.stored)
	if ttl <= 0 {
		return nil
	}
	e.expires = e.stored.Add(ttl)
	fits := op.Length <= limits.CacheEntryBytes && s.grow(e, int64(entryBytes+len(op.Args)+fieldBytes*len(args.Header)))
	if fits && op.Body != nil {
		body := b.encoded(args, op)
		defer body.Close()
		var err error
		if fits, err = s.fill(e, body); err != nil {
			return fmt.Errorf("cache.put: read the body: %w", err)
		}
	}
	if fits {
		s.publish(e)
	} else {
		s.remove(k) // or a match would give what this was meant to replace
	}
	return nil
}

// encoded returns the body as it would be sent. Closing it leaves op's open.
func (b Binding) encoded(args wire.CacheArgs, op host.Operation) io.ReadCloser {
	if source, _, ok := coding.Original(op.Body, args.Header); ok {
		return io.NopCloser(source)
	}
	r := &web.Response{Header: args.Header, Body: io.NopCloser(op.Body), Length: max(op.Length, 0)} // nobody waits for a flush
	b.Coder.Encode(r, args.Encoded)
	return r.Body
}

func (b Binding) match(k key, request web.Header) host.Outcome {
	e := b.Store.hold(k)
	if e == nil {
		return host.Outcome{}
	}
	head, body := e.head, &reader{store: b.Store, entry: e, end: e.length}
	head.Header = slices.Clone(head.Header)
	head.Header.Set("cf-cache-status", "HIT")
	head.Header.Set("age", strconv.FormatInt(int64(b.Store.now().Sub(e.stored)/time.Second), 10))
	if head.Status == http.StatusOK {
		if head.Status = narrow(body, request, &head.Header); head.Status != http.StatusOK {
			head.StatusText = http.StatusText(head.Status)
		}
	}
	if e.blocks == nil || head.Status != e.head.Status && head.Status != http.StatusPartialContent {
		_ = body.Close() // it cannot fail
		return host.Outcome{Value: head}
	}
	r := &web.Response{Header: head.Header, Body: body, Length: body.end - body.next}
	head.Header.Add("content-length", strconv.FormatInt(r.Length, 10))
	b.Coder.Decode(r)
	return host.Outcome{Value: head, Body: r.Body, Length: r.Length, Wanted: true}
}

// narrow applies a request's conditions and range, and returns the status that results.
func narrow(body *reader, request web.Header, response *web.Header) int {
	if unchanged(request, *response) {
		return http.StatusNotModified
	}
	wanted, size := rangeOf(request, *response), body.end
	if _, err := pipeline.Select(wanted, 0); err == nil {
		return http.StatusOK // only a range that is to be ignored fits an empty body
	}
	part, err := pipeline.Select(wanted, size)
	if err != nil {
		response.Set("content-range", fmt.Sprintf("bytes */%d", size))
		return http.StatusRequestedRangeNotSatisfiable
	}
	body.next, body.end = part.Offset, part.Offset+part.Length
	response.Set("content-range", fmt.Sprintf("bytes %d-%d/%d", body.next, body.end-1, size))
	return http.StatusPartialContent
}
