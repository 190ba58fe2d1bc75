package admin

import (
	"context"
	"errors"
	"net/http"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
)

// audience is who may reach a route.
type audience int

const (
	rootOnly audience = iota
	anyKey            // the route asks admit for the right that it needs
)

func (a *API) authenticate(ctx context.Context, r *web.Request) (access.Caller, error) {
	accessKey, secretKey, ok := access.ParseBearer(r.Header.Get("authorization"))
	if !ok {
		return access.Caller{}, refuse(http.StatusUnauthorized, `send the header "Authorization: Bearer ACCESS_KEY:SECRET_KEY"`)
	}
	caller, err := a.Keys.Authenticate(ctx, accessKey, secretKey)
	if errors.Is(err, access.ErrDenied) {
		err = refuse(http.StatusUnauthorized, "the access key or the secret key is wrong, or the key has expired")
	}
	return caller, err
}

// admit gives a key the very rights that it has over S3.
func (a *API) admit(ctx context.Context, c call, action access.Action, bucket string) (*pipeline.Session, error) {
	session, err := a.Pipeline.Admit(ctx, pipeline.Call{
		Operation: pipeline.Operation{Action: action}, Caller: c.caller, Bucket: bucket, Request: c.Request,
	})
	switch {
	case errors.Is(err, blobstore.ErrNoBucket):
		return nil, noBucket(bucket)
	case errors.Is(err, access.ErrDenied):
		return nil, refuse(http.StatusForbidden, "this key lacks the right %s", action)
	}
	return session, err
}

// requireOwner keeps a bucket's figures from those who may merely read it.
func (a *API) requireOwner(ctx context.Context, c call, bucket string) error {
	if c.caller.Root {
		return nil
	}
	if bucket == "" {
		return refuse(http.StatusForbidden, "only the root key may ask about every bucket: name one of your own")
	}
	session, err := a.admit(ctx, c, access.ListBucket, bucket)
	if err == nil && session.Bucket.Owner != c.caller.User {
		return refuse(http.StatusForbidden, "only the bucket's owner may do this")
	}
	return err
}
