package admin

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
)

// sessionHandler serves a call that the pipeline has admitted.
type sessionHandler func(ctx context.Context, c call, s *pipeline.Session) (any, error)

// wish restates a call as an S3 operation with S3's query, for the bucket's policy
// and script to judge. A script is shown bearer tokens, but this one is a secret key.
func (c call) wish(operation pipeline.Operation, bucket string, query url.Values) pipeline.Call {
	r := *c.Request
	r.Query, r.Header = query.Encode(), slices.Clone(r.Header)
	r.Header.Delete("authorization")
	return pipeline.Call{Operation: operation, Caller: c.caller, Bucket: bucket, Request: &r}
}

// admit gives a key the very rights that it has over S3, for what is not metered.
func (a *API) admit(ctx context.Context, c call, action access.Action, bucket string) (*pipeline.Session, error) {
	return a.open(ctx, c.wish(pipeline.Operation{Action: action}, bucket, nil))
}

func (a *API) open(ctx context.Context, wish pipeline.Call) (*pipeline.Session, error) {
	session, err := a.Pipeline.Admit(ctx, wish)
	switch {
	case errors.Is(err, blobstore.ErrNoBucket):
		return nil, noBucket(wish.Bucket)
	case errors.Is(err, access.ErrDenied) && wish.Version != "":
		return nil, refuse(http.StatusForbidden, "this key lacks the right %s", wish.Action.Versioned())
	case errors.Is(err, access.ErrDenied):
		return nil, refuse(http.StatusForbidden, "this key lacks the right %s", wish.Action)
	}
	return session, err
}

// perform admits, serves and meters an operation as S3 would.
func (a *API) perform(ctx context.Context, c call, wish pipeline.Call, handle sessionHandler) (any, error) {
	session, err := a.open(ctx, wish)
	if err != nil {
		return nil, err
	}
	result, err := handle(ctx, c, session)
	if err != nil {
		session.Settle(statusOf(err))
		return nil, err
	}
	session.Settle(http.StatusOK)
	return result, nil
}

// direct refuses a script's redirect, which would take the caller's key elsewhere or pass for success.
func direct(response *web.Response, err error) (*web.Response, error) {
	if err != nil || response.Status < http.StatusMultipleChoices || response.Status == http.StatusNotModified {
		return response, err
	}
	defer response.Close()
	return nil, refuse(http.StatusForbidden, "the bucket's script answered with a redirect, status %d", response.Status)
}
