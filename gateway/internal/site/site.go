// Package site serves a bucket as a website.
package site

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/gateway/internal/compress"
	"github.com/ledgestore/ledge/internal/cors"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
)

// Site answers visitors. They are always anonymous, and never get a listing.
type Site struct {
	pipeline   *pipeline.Pipeline
	blobs      *blobstore.Store // for settings only, which apply before any right does
	compressed *compress.Cache
}

// New returns a Site that reads pages through p.
func New(p *pipeline.Pipeline, blobs *blobstore.Store) *Site {
	return &Site{pipeline: p, blobs: blobs, compressed: compress.NewCache(compressedCacheBytes)}
}

// Serve answers a request for a page of the bucket.
func (s *Site) Serve(ctx context.Context, r *web.Request, bucket string) *web.Response {
	b, err := s.blobs.Bucket(ctx, bucket)
	if err != nil {
		return s.Fail(bucket, err)
	}
	response := s.answer(ctx, r, b)
	cors.Apply(b.Config.CORS, r, &response.Header)
	if r.Method == http.MethodHead {
		_ = response.Close() // it was at most read from, so nothing can be lost
		response.Body = nil
	}
	return response
}

// Fail explains to a visitor why a bucket could not be found.
func (s *Site) Fail(bucket string, err error) *web.Response { return s.failure(bucket, "", err) }

func (s *Site) answer(ctx context.Context, r *web.Request, b *blobstore.Bucket) *web.Response {
	switch r.Method {
	case http.MethodGet, http.MethodHead:
	case http.MethodOptions:
		return preflight(b.Config.CORS, r)
	default:
		response := page(http.StatusMethodNotAllowed, "A site answers only GET and HEAD, and OPTIONS for CORS.")
		response.Header.Add("allow", "GET, HEAD, OPTIONS")
		return response
	}
	key, err := url.PathUnescape(strings.TrimPrefix(r.Path, "/"))
	if err != nil {
		return page(http.StatusBadRequest, "The path has a malformed % escape.")
	}
	v := visit{Site: s, request: r, bucket: b}
	if b.Config.Website != nil {
		v.settings = *b.Config.Website
	}
	response := v.resolve(ctx, key)
	if v.billed != nil {
		v.billed.Settle(response.Status)
	}
	return response
}

func preflight(rules []cors.Rule, r *web.Request) *web.Response {
	response, err := cors.Preflight(rules, r)
	switch {
	case errors.Is(err, cors.ErrBadPreflight):
		return page(http.StatusBadRequest, err.Error())
	case err != nil:
		return page(http.StatusForbidden, err.Error())
	}
	return response
}
