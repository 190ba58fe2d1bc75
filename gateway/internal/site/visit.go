package site

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/website"
)

// visit is one request. It may read several keys, each authorized by itself,
// and is billed as one read.
type visit struct {
	*Site
	request  *web.Request
	bucket   *blobstore.Bucket
	settings website.Config
	billed   *pipeline.Session // nil until a read is admitted
}

// resolve tries a routing rule, then the page itself, then what may stand in for it.
func (v *visit) resolve(ctx context.Context, key string) *web.Response {
	if rule, ok := v.settings.Match(key, 0); ok {
		return redirectByRule(rule, key, v.request)
	}
	name := key
	if isFolder(key) {
		name += v.settings.IndexDocument
	}
	response, err := v.show(ctx, name, pipeline.ReadOf(v.request))
	if err != nil {
		response, err = v.substitute(ctx, key, err)
	}
	if err != nil {
		return v.failure(v.bucket.Name, key, err)
	}
	return response
}

// substitute tries, for a page that failed with cause, a folder of that name, a
// rule for the failure, a single-page app and the error page. A refusal counts
// as absence, since a site that is public file by file cannot tell them apart.
func (v *visit) substitute(ctx context.Context, key string, cause error) (*web.Response, error) {
	status, index := pipeline.Status(cause), v.settings.IndexDocument
	if missing(cause) {
		status = http.StatusNotFound
	} else if _, scripted := errors.AsType[*pipeline.Refusal](cause); scripted {
		return nil, cause
	}
	absent := status == http.StatusNotFound || status == http.StatusForbidden
	if absent && !isFolder(key) && index != "" && v.exists(ctx, key+"/"+index) {
		return redirectToFolder(key, v.request.Query), nil
	}
	if rule, ok := v.settings.Match(key, status); ok {
		return redirectByRule(rule, key, v.request), nil
	}
	if !absent {
		return nil, cause
	}
	if v.settings.SinglePage && !isAsset(key) {
		if response, err := v.show(ctx, index, pipeline.ReadOf(v.request)); !missing(err) {
			return response, err
		}
	}
	return v.errorDocument(ctx, status, cause)
}

// errorDocument returns the whole page under status, or cause if there is none.
func (v *visit) errorDocument(ctx context.Context, status int, cause error) (*web.Response, error) {
	if v.settings.ErrorDocument == "" {
		return nil, cause
	}
	response, err := v.show(ctx, v.settings.ErrorDocument, pipeline.Read{Head: v.request.Method == http.MethodHead})
	if err != nil {
		return nil, cause
	}
	if response.Status == http.StatusOK {
		response.Status = status
		// These describe the error page's own address, not the one asked for.
		for _, name := range [...]string{"etag", "last-modified", "accept-ranges"} {
			response.Header.Delete(name)
		}
	}
	return response, nil
}

// exists asks through the pipeline, so that a redirect does not give away a
// folder that the bucket's script hides.
func (v *visit) exists(ctx context.Context, key string) bool {
	response, err := v.get(ctx, key, pipeline.Read{Head: true})
	return err == nil && response.Status == http.StatusOK
}

func (v *visit) get(ctx context.Context, key string, read pipeline.Read) (*web.Response, error) {
	session, err := v.pipeline.Admit(ctx, pipeline.Call{
		Operation: pipeline.Operation{Name: "GetObject", Action: access.GetObject, Class: usage.ClassB},
		Bucket:    v.bucket.Name, Key: key, Request: v.request,
	})
	if err != nil {
		return nil, err
	}
	if v.billed = session; key == "" {
		return nil, blobstore.ErrNoObject
	}
	return session.Get(ctx, read)
}

func isFolder(key string) bool { return key == "" || strings.HasSuffix(key, "/") }

// missing reports whether the bucket has no such page. A 404 that a script gave
// without looking is the script's own answer.
func missing(err error) bool {
	if refusal, ok := errors.AsType[*pipeline.Refusal](err); ok {
		return refusal.Missing || errors.Is(refusal.Cause, blobstore.ErrNoObject)
	}
	return errors.Is(err, blobstore.ErrNoObject) || errors.Is(err, blobstore.ErrKeyTooLong) || errors.Is(err, blobstore.ErrKey)
}
