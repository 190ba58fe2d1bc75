// Package s3api speaks the S3 protocol over the pipeline.
//
// A request takes two steps. Begin works from the head alone: it finds the
// operation in the table, authenticates the caller and has the pipeline admit
// the call, so a refusal can precede 100 Continue. Serve then runs the
// operation's handler, which parses, calls the pipeline and renders. A form upload
// alone is admitted in Serve, because its credentials are in its body.
package s3api

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/form"
	"github.com/ledgestore/ledge/s3api/internal/sigv4"
)

const requestIDHeader = "x-amz-request-id"

// Config is what a Handler needs.
type Config struct {
	Pipeline *pipeline.Pipeline
	Keys     *access.Keys
	Targets  notify.Vetter // optional: refuses notification rules that lead nowhere
	Log      *slog.Logger  // optional
}

// Handler serves S3 requests. It is safe for concurrent use.
type Handler struct {
	pipeline   *pipeline.Pipeline
	keys       *access.Keys
	targets    notify.Vetter
	log        *slog.Logger
	operations []operation
	verifier   sigv4.Verifier
}

// New returns a Handler.
func New(c Config) *Handler {
	return &Handler{pipeline: c.Pipeline, keys: c.Keys, targets: c.Targets, log: cmp.Or(c.Log, slog.Default()), operations: operations()}
}

// Exchange is a request that has been admitted. It holds no resources, so it
// may be dropped.
type Exchange struct {
	handler   *Handler
	operation *operation
	call      call.Call
}

// Begin admits a request, whose Body need not be set yet, or returns the
// response that ends it: a refusal, or the answer to a preflight. bucket is the
// one that a virtual host names, or "" for a path-style request. Begin may add
// to r.Header.
func (h *Handler) Begin(ctx context.Context, r *web.Request, bucket string) (*Exchange, *web.Response) {
	x := &Exchange{handler: h, call: call.Call{Request: r, Bucket: bucket, Targets: h.targets, ID: requestID(r), Log: h.log}}
	if r.Method == http.MethodOptions {
		response, err := h.preflight(ctx, &x.call)
		return nil, x.finish(ctx, response, err)
	}
	err := h.identify(ctx, x)
	if x.trace(r); err != nil {
		return nil, x.finish(ctx, nil, err)
	}
	return x, nil
}

// identify finds the request's caller and operation, and admits it if its head says enough.
func (h *Handler) identify(ctx context.Context, x *Exchange) error {
	c := &x.call
	hosted := c.Bucket != ""
	path, err := parseTarget(c)
	if err != nil {
		return err
	}
	if err := h.authenticate(ctx, c, path, hosted, time.Now()); err != nil {
		return err
	}
	if err := adoptQueryHeaders(c); err != nil {
		return err
	}
	if x.operation, err = route(h.operations, c); err != nil {
		return err
	}
	if x.operation.match.content == posts {
		return form.Expect(c.Request)
	}
	return h.admit(ctx, c, x.operation)
}

func (h *Handler) admit(ctx context.Context, c *call.Call, op *operation) (err error) {
	if err := refuseUnsupported(c); err != nil {
		return err
	}
	c.Session, err = h.pipeline.Admit(ctx, pipeline.Call{
		Operation: pipeline.Operation{Name: op.name, Action: op.action, Class: op.class},
		Caller:    c.Caller, Bucket: c.Bucket, Key: c.Key, Version: c.Params.Get("versionId"), Request: c.Request,
	})
	if kind := op.match.content; err == nil && (kind == uploads || kind == posts) {
		return c.ExpectUpload()
	}
	return err
}

// Serve carries out the request, whose Body is set by now. Call it once.
func (x *Exchange) Serve(ctx context.Context) *web.Response {
	r, serve := x.call.Request, x.operation.serve
	if x.operation.match.content == posts {
		serve = x.serveForm
	}
	response, err := serve(x.withCause(ctx), &x.call)
	x.trace(r) // a form names its caller only now
	return x.finish(ctx, response, err)
}

// finish is the one way out, for an answer and for an error alike.
func (x *Exchange) finish(ctx context.Context, response *web.Response, err error) *web.Response {
	c := &x.call
	if err != nil {
		response = x.failure(ctx, err)
	}
	if c.Session != nil {
		c.Session.Settle(response.Status)
	}
	x.handler.allowOrigin(ctx, c, response)
	response.Header.Set(requestIDHeader, c.ID)
	return response
}

// trace tells metrics and logs what the request has proved to be.
func (x *Exchange) trace(r *web.Request) {
	c := &x.call
	r.Trace = web.Trace{API: web.S3API, Bucket: c.Bucket, Key: c.Key, User: c.Caller.User, AccessKey: c.Caller.AccessKey}
	if x.operation != nil {
		r.Trace.Operation = x.operation.name
	}
}

func requestID(r *web.Request) string {
	if r.ID != "" {
		return r.ID
	}
	var id [8]byte
	var text [2 * len(id)]byte
	binary.BigEndian.PutUint64(id[:], rand.Uint64())
	hex.Encode(text[:], id[:])
	return string(text[:])
}
