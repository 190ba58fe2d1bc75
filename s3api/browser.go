package s3api

import (
	"context"
	"time"

	"github.com/ledgestore/ledge/internal/cors"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/crossorigin"
	"github.com/ledgestore/ledge/s3api/internal/form"
	"github.com/ledgestore/ledge/s3api/internal/sigv4"
)

// preflight answers OPTIONS. It is no operation: it has no caller, and the
// signature in its URL is that of the request to come.
func (h *Handler) preflight(ctx context.Context, c *call.Call) (*web.Response, error) {
	_, err := parseTarget(c)
	var rules []cors.Rule
	if err == nil && c.Bucket != "" {
		rules, err = h.pipeline.CORS(ctx, c.Bucket)
	}
	if err != nil {
		return nil, err
	}
	return crossorigin.Preflight(rules, c.Request)
}

// allowOrigin lets the page that sent a request read its answer, if the bucket's
// rules say so. Only a page's refused request has to look the bucket up.
func (h *Handler) allowOrigin(ctx context.Context, c *call.Call, response *web.Response) {
	var rules []cors.Rule
	switch {
	case c.Session != nil && c.Session.Bucket != nil:
		rules = c.Session.Bucket.Config.CORS
	case c.Bucket != "" && c.Header.Has("origin"):
		rules, _ = h.pipeline.CORS(ctx, c.Bucket) // without rules, no origin is allowed
	}
	cors.Apply(rules, c.Request, &response.Header)
}

// serveForm reads a form up to its file, and makes c the plain upload that the
// form describes. That is admitted and served like any other.
func (x *Exchange) serveForm(ctx context.Context, c *call.Call) (*web.Response, error) {
	f, err := form.Read(c.Request, c.Bucket)
	if err != nil {
		return nil, err
	}
	if c.Caller, err = x.handler.signerOf(ctx, f.Fields); err != nil {
		return nil, err
	}
	if err := f.Enforce(time.Now()); err != nil {
		return nil, err
	}
	key, upload, err := f.Upload()
	if err != nil {
		return nil, err
	}
	c.Key, c.Request, c.Params, c.Proof = key, upload, nil, sigv4.Proof{}
	if err := x.handler.admit(ctx, c, x.operation); err != nil {
		return nil, err
	}
	stored, err := x.operation.serve(x.withCause(ctx), c)
	if err != nil {
		return nil, err
	}
	return f.Answer(stored), nil
}
