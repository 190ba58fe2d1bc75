// Package site serves a bucket as a website.
package site

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/website"
)

// Site answers visitors. They are always anonymous, and never get a listing.
type Site struct{ pipeline *pipeline.Pipeline }

// New returns a Site that reads through p.
func New(p *pipeline.Pipeline) *Site { return &Site{pipeline: p} }

// Serve answers a request for a page of the bucket.
func (s *Site) Serve(ctx context.Context, r *web.Request, bucket string) *web.Response {
	v := visit{pipeline: s.pipeline, request: r, bucket: bucket}
	response := v.serve(ctx)
	if r.Method == http.MethodHead {
		_ = response.Close() // nothing was read, so nothing can be lost
		response.Body = nil
	}
	return response
}

// visit is one request. It may read several keys, and is billed as one read.
type visit struct {
	pipeline *pipeline.Pipeline
	request  *web.Request
	bucket   string
}

func (v visit) serve(ctx context.Context) *web.Response {
	if method := v.request.Method; method != http.MethodGet && method != http.MethodHead {
		response := page(http.StatusMethodNotAllowed, "A site answers only GET and HEAD.")
		response.Header.Add("allow", "GET, HEAD")
		return response
	}
	key, err := url.PathUnescape(strings.TrimPrefix(v.request.Path, "/"))
	if err != nil {
		return page(http.StatusBadRequest, "The path has a malformed % escape.")
	}
	session, err := v.admit(ctx, key)
	if err != nil {
		return v.failure(key, err)
	}
	response := v.resolve(ctx, session, key)
	session.Settle(response.Status)
	return response
}

// resolve tries the page itself, then a folder of that name, then the error page.
func (v visit) resolve(ctx context.Context, session *pipeline.Session, key string) *web.Response {
	var settings website.Config
	if configured := session.Bucket.Config.Website; configured != nil {
		settings = *configured
	}
	var response *web.Response
	var err error
	folder := key == "" || strings.HasSuffix(key, "/")
	switch read := pipeline.ReadOf(v.request); {
	case folder && settings.IndexDocument != "":
		response, err = v.get(ctx, key+settings.IndexDocument, read)
	case key == "":
		err = blobstore.ErrNoObject
	default:
		response, err = session.Get(ctx, read)
	}
	if err == nil {
		return response
	}
	if !missing(err) {
		return v.failure(key, err)
	}
	if !folder && settings.IndexDocument != "" && v.exists(ctx, key+"/"+settings.IndexDocument) {
		return redirectToFolder(key, v.request.Query)
	}
	if response := v.errorDocument(ctx, settings.ErrorDocument); response != nil {
		return response
	}
	return v.failure(key, err)
}

// errorDocument returns the whole page with status 404, or nil if there is none.
func (v visit) errorDocument(ctx context.Context, key string) *web.Response {
	if key == "" {
		return nil
	}
	response, err := v.get(ctx, key, pipeline.Read{Head: v.request.Method == http.MethodHead})
	if err != nil {
		return nil
	}
	if response.Status == http.StatusOK {
		response.Status = http.StatusNotFound
		// These describe the error page's own address, not the one asked for.
		for _, name := range [...]string{"etag", "last-modified", "accept-ranges"} {
			response.Header.Delete(name)
		}
	}
	return response
}

// exists asks through the pipeline, so that a redirect does not give away a
// folder that the bucket's script hides.
func (v visit) exists(ctx context.Context, key string) bool {
	response, err := v.get(ctx, key, pipeline.Read{Head: true})
	return err == nil && response.Status == http.StatusOK
}

func (v visit) get(ctx context.Context, key string, read pipeline.Read) (*web.Response, error) {
	session, err := v.admit(ctx, key)
	if err != nil {
		return nil, err
	}
	return session.Get(ctx, read)
}

func (v visit) admit(ctx context.Context, key string) (*pipeline.Session, error) {
	return v.pipeline.Admit(ctx, pipeline.Call{
		Operation: pipeline.Operation{Name: "GetObject", Action: access.GetObject, Class: usage.ClassB},
		Bucket:    v.bucket, Key: key, Request: v.request,
	})
}

// missing reports whether the bucket has no such page. A 404 that a script gave
// without looking is the script's own answer.
func missing(err error) bool {
	if refusal, ok := errors.AsType[*pipeline.Refusal](err); ok {
		return refusal.Missing || errors.Is(refusal.Cause, blobstore.ErrNoObject)
	}
	return errors.Is(err, blobstore.ErrNoObject) || errors.Is(err, blobstore.ErrKeyTooLong) || errors.Is(err, blobstore.ErrKey)
}
