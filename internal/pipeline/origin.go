package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/nearcache"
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
		DescribeMarker(&response.Header, err)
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

// route serves a fetch. Each is admitted afresh, changed or not: the script may
// be running for a caller that has no rights at all.
func (x *exchange) route(ctx context.Context, r *web.Request) (*web.Response, usage.Class, error) {
	key, err := url.PathUnescape(strings.TrimPrefix(r.Path, "/"))
	if err != nil {
		return nil, usage.Free, fmt.Errorf("%w: %w", ErrInvalidArgument, err)
	}
	class, serve := usage.ClassB, x.originGet
	switch reads := r.Method == http.MethodGet || r.Method == http.MethodHead; {
	case reads && key == "":
		class, serve = usage.ClassA, x.originList
	case r.Method == http.MethodPut && key != "":
		class, serve = usage.ClassA, x.originPut
	case r.Method == http.MethodDelete && key != "":
		class, serve = usage.Free, x.originDelete
	case !reads:
		return nil, usage.Free, errMethod
	}
	response, err := serve(ctx, key, r)
	return response, class, err
}

// admitVersion admits a fetch for the version in its URL. A script that rebuilds
// the URL of the client's key without one still reaches the client's version.
func (x *exchange) admitVersion(ctx context.Context, action access.Action, key string, r *web.Request) (*Session, error) {
	var version string
	if r.Query != "" {
		values, _ := url.ParseQuery(r.Query) // what is malformed is left out
		version = values.Get(versionParam)
	}
	if version == "" && key == x.key {
		version = x.call.Version
	}
	return x.admitAlso(ctx, action, key, version, x.call.Request)
}

func (x *exchange) originGet(ctx context.Context, key string, r *web.Request) (*web.Response, error) {
	ctx = x.near.Allow(ctx, nearcache.MaxAge)
	reader, err := x.admitVersion(ctx, access.GetObject, key, r)
	if err != nil {
		return nil, err
	}
	read := ReadOf(r)
	read.Checksum = false // it is added once the body is known to be untouched
	read.CustomerKey = x.customerKey
	response, object, err := reader.getStored(ctx, read)
	if key != x.key && errors.Is(err, blobstore.ErrKeyNotNeeded) {
		read.CustomerKey = nil // the client's key was not meant for this one
		response, object, err = reader.getStored(ctx, read)
	}
	x.record(func(done *fetched) {
		if object != nil {
			done.objects = append(done.objects, object)
		}
		done.missing = done.missing || key == x.key && errors.Is(err, blobstore.ErrNoObject)
	})
	return response, err
}

func (x *exchange) originList(ctx context.Context, _ string, r *web.Request) (*web.Response, error) {
	action := access.ListBucket
	if x.lister != nil {
		action = x.call.Action
	}
	asked := *x.call.Request
	asked.Query = r.Query // a policy may limit the prefix
	if _, err := x.admitAlso(ctx, action, "", "", &asked); err != nil {
		return nil, err
	}
	if x.lister == nil {
		return nil, errMethod
	}
	options, err := listOptionsOf(r.Query)
	if err != nil {
		return nil, err
	}
	return x.lister(ctx, options)
}

func (x *exchange) originDelete(ctx context.Context, key string, r *web.Request) (*web.Response, error) {
	deleter, err := x.admitVersion(ctx, access.DeleteObject, key, r)
	if err != nil {
		return nil, err
	}
	clients := x.request.Method == http.MethodDelete && key == x.key
	condition := deleter.deleteCondition(ConditionsOf(r.Header))
	if clients {
		condition = both(x.deleteIf, condition)
	}
	deleted, err := deleter.deleteStored(ctx, condition)
	if clients {
		x.attempted(r, err)
	}
	if err != nil {
		return nil, err
	}
	if clients {
		x.record(func(done *fetched) { done.deleted = deleted })
	}
	return noContent(deleted), nil
}
