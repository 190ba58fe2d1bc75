package cloudflare

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/kvjson"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

func (a *API) valueRoutes() []route {
	const path = namespacePath + "/values/**"
	return []route{
		{http.MethodGet, path, a.opened(getValue)},
		{http.MethodHead, path, a.opened(getValue)},
		{http.MethodPut, path, a.opened(putValue)},
		{http.MethodDelete, path, a.opened(deleteValue)},
		{http.MethodGet, namespacePath + "/metadata/**", a.opened(getMetadata)},
	}
}

func getValue(ctx context.Context, c call, s *kvgate.Session) (any, error) {
	value, err := s.Get(ctx, c.names[1])
	if err != nil {
		return nil, err
	}
	response := &web.Response{Status: http.StatusOK, Header: make(web.Header, 0, 6), Length: value.Size}
	response.Header.Add("etag", `"`+value.ETag+`"`)
	if value.Expiration != 0 {
		response.Header.Add("expiration", strconv.FormatInt(value.Expiration, 10))
	}
	switch {
	case !c.matches(value.Info):
		return nil, errors.Join(namespace.ErrPrecondition, value.Close())
	case c.excludes(value.Info):
		response.Status, response.Length = http.StatusNotModified, 0
		return response, value.Close()
	}
	response.Header.Add("content-type", "application/octet-stream")
	if c.Method == http.MethodHead {
		return response, value.Close()
	}
	response.Body = value
	return response, nil
}

func getMetadata(ctx context.Context, c call, s *kvgate.Session) (any, error) {
	info, err := s.Stat(ctx, c.names[1])
	if err != nil {
		return nil, err
	}
	return info.Metadata, nil
}

func putValue(ctx context.Context, c call, s *kvgate.Session) (any, error) {
	if err := s.Require(access.WritePairs); err != nil {
		return nil, err
	}
	expiration, expirationErr := kvjson.Seconds("expiration", c.query.Get("expiration"))
	ttl, ttlErr := kvjson.Seconds("expiration_ttl", c.query.Get("expiration_ttl"))
	if err := errors.Join(expirationErr, ttlErr); err != nil {
		return nil, refuse(http.StatusBadRequest, codeExpiration, "%v", err)
	}
	sent, err := c.upload()
	if err != nil {
		return nil, err
	}
	info, err := s.Put(ctx, c.names[1], sent.value, sent.size, namespace.PutOptions{
		Attributes: namespace.Attributes{Metadata: sent.metadata, Expiration: expiration, TTL: ttl}, If: c.condition,
	})
	if err != nil {
		return nil, err
	}
	response := success(struct{}{})
	response.Header.Add("etag", `"`+info.ETag+`"`)
	return response, nil
}

func deleteValue(ctx context.Context, c call, s *kvgate.Session) (any, error) {
	return struct{}{}, s.Delete(ctx, c.names[1], c.condition)
}

// condition is the request's namespace.Condition.
func (c call) condition(current *namespace.Info) error {
	if !c.matches(current) || c.excludes(current) {
		return namespace.ErrPrecondition
	}
	return nil
}

// matches evaluates If-Match. An empty one, as from a variable that was never
// set, matches nothing.
func (c call) matches(current *namespace.Info) bool {
	list, sent := c.Header.Lookup("if-match")
	return !sent || current != nil && web.ListsETag(list, current.ETag, false)
}

// excludes reports whether If-None-Match names the pair.
func (c call) excludes(current *namespace.Info) bool {
	return current != nil && web.ListsETag(c.Header.Get("if-none-match"), current.ETag, true)
}
