package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

const plainText = "text/plain; charset=utf-8"

// origin serves a script's fetch from the bucket, with the caller's rights.
// As with any server, a failure is a response.
func (x *exchange) origin(ctx context.Context, r *web.Request) (*web.Response, error) {
	response, class, err := x.route(ctx, r)
	if err != nil {
		response = web.NewResponse(Status(err), plainText, failureText(err))
		if response.Status >= http.StatusInternalServerError && !errors.Is(err, blobstore.ErrBusy) && ctx.Err() == nil {
			x.pipeline.log.Error("a script's fetch failed", "bucket", x.Bucket.Name, "path", r.Path, "error", err)
		}
	}
	x.record(func(done *fetched) {
		if err != nil {
			done.failure = err
		}
		// The first fetch is the client's operation, which Settle counts.
		if done.count++; done.count > 1 && billable(response.Status) {
			x.count(usage.Operation(class))
		}
	})
	return response, nil
}

// failureText keeps the details of our own faults for the log.
func failureText(err error) []byte {
	if status := Status(err); status >= http.StatusInternalServerError {
		return []byte(http.StatusText(status) + "\n")
	}
	return []byte(err.Error() + "\n")
}

// route authorizes every fetch, changed or not: the script may be running for
// a caller that has no rights at all.
func (x *exchange) route(ctx context.Context, r *web.Request) (*web.Response, usage.Class, error) {
	key, err := url.PathUnescape(strings.TrimPrefix(r.Path, "/"))
	if err != nil {
		return nil, usage.Free, fmt.Errorf("%w: %w", ErrInvalidArgument, err)
	}
	action, class, serve := access.GetObject, usage.ClassB, x.originGet
	switch reads := r.Method == http.MethodGet || r.Method == http.MethodHead; {
	case reads && key == "":
		action, class, serve = access.ListBucket, usage.ClassA, x.originList
	case r.Method == http.MethodPut && key != "":
		action, class, serve = access.PutObject, usage.ClassA, x.originPut
	case r.Method == http.MethodDelete && key != "":
		action, class, serve = access.DeleteObject, usage.Free, x.originDelete
	case !reads:
		return nil, usage.Free, errMethod
	}
	if !x.Allowed(action, key) {
		return nil, class, access.ErrDenied
	}
	if hasDotSegment(key) {
		return nil, class, ErrDotSegment
	}
	response, err := serve(ctx, key, r)
	return response, class, err
}

func (x *exchange) originGet(ctx context.Context, key string, r *web.Request) (*web.Response, error) {
	read := ReadOf(r)
	read.Checksum = false // it is added once the body is known to be untouched
	response, object, err := x.getStored(ctx, key, read)
	x.record(func(done *fetched) {
		if object != nil {
			done.objects = append(done.objects, object)
		}
		done.missing = done.missing || key == x.key && errors.Is(err, blobstore.ErrNoObject)
	})
	return response, err
}

func (x *exchange) originList(ctx context.Context, _ string, r *web.Request) (*web.Response, error) {
	if x.render == nil {
		return nil, errMethod
	}
	options, err := listOptionsOf(r.Query)
	if err != nil {
		return nil, err
	}
	return x.listStored(ctx, options, x.render)
}

func (x *exchange) originDelete(ctx context.Context, key string, r *web.Request) (_ *web.Response, err error) {
	condition := ConditionsOf(r.Header).onDelete()
	if x.request.Method == http.MethodDelete && key == x.key {
		defer func() { x.attempted(r, err) }()
		condition = both(x.condition, condition)
	}
	if err := x.Store().Delete(ctx, x.Bucket, key, condition); err != nil {
		return nil, err
	}
	return &web.Response{Status: http.StatusNoContent}, nil
}

// originPut takes a write for the client's if it has the client's key or body.
// Any other is the script's own, and the client's conditions do not bind it.
func (x *exchange) originPut(ctx context.Context, key string, r *web.Request) (_ *web.Response, err error) {
	untouched := r.Body != nil && r.Body == x.request.Body
	clients := untouched || x.request.Method == http.MethodPut && key == x.key
	if untouched {
		x.loan.Lock() // until the outcome is recorded, for the answer to be checked against
		defer x.loan.Unlock()
	}
	if clients {
		defer func() { x.attempted(r, err) }()
	}
	w, err := WriteOf(r.Header)
	if err != nil {
		return nil, err
	}
	options := x.putOptions(w)
	if clients {
		options.If = both(x.condition, options.If)
	}
	var object *blobstore.Object
	if untouched {
		object, err = x.storeUntouched(ctx, key, options)
	} else {
		object, err = x.storeChanged(ctx, key, r, options, clients)
	}
	if x.inbound != nil && x.inbound.faulty(err) {
		return nil, fmt.Errorf("%w: %w", ErrInvalidArgument, err)
	}
	if err != nil {
		return nil, err
	}
	x.record(func(done *fetched) {
		if clients || done.stored == nil {
			done.stored = object
		}
		done.completed = done.completed || untouched && x.assembly != nil
	})
	return written(object), nil
}

// storeUntouched does just what would have been done without a script.
// The caller holds loan.
func (x *exchange) storeUntouched(ctx context.Context, key string, options blobstore.PutOptions) (*blobstore.Object, error) {
	switch {
	case x.returned:
		return nil, errBodyGone
	case x.assembly != nil:
		return x.Store().Complete(ctx, x.Bucket, key, x.assembly, options)
	case x.inbound != nil:
		return x.Store().Put(ctx, x.Bucket, key, x.inbound.handOver(), options)
	default:
		return x.storeBody(ctx, key, contentOf(x.request.Body, x.request.Length, x.algorithm), options)
	}
}

// storeChanged stores nothing that may derive from the client's bytes until
// all of those have arrived and passed their checksums.
func (x *exchange) storeChanged(ctx context.Context, key string, r *web.Request, options blobstore.PutOptions, clients bool) (*blobstore.Object, error) {
	content := contentOf(r.Body, r.Length, x.algorithm)
	if x.inbound != nil {
		content.Verify = func(checksum.Digests) error { return x.inbound.verify(clients) }
	}
	return x.storeBody(ctx, key, content, options)
}

func contentOf(body io.Reader, length int64, algorithm checksum.Algorithm) blobstore.Content {
	if body == nil {
		body, length = http.NoBody, 0
	}
	return blobstore.Content{Body: body, Size: length, Hash: checksum.Plan{Algorithm: algorithm}}
}

// wholeObject recognizes a body that is all of a stored object, none of it read.
func wholeObject(body io.Reader) (*blobstore.Reader, bool) {
	stored, ok := body.(*blobstore.Reader)
	return stored, ok && stored.Len() == stored.Object.Size
}
