package admin

import (
	"context"
	"errors"
	"net/http"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/web"
)

// audience is who may reach a route.
type audience int

const (
	rootOnly audience = iota
	anyKey            // the route asks admit for the right that it needs
	anyone            // with no key
)

func (a *API) authenticate(ctx context.Context, r *web.Request) (access.Caller, error) {
	accessKey, secretKey, ok := access.ParseBearer(r.Header.Get("authorization"))
	if !ok {
		return access.Caller{}, refuse(http.StatusUnauthorized, `send the header "Authorization: Bearer ACCESS_KEY:SECRET_KEY"`)
	}
	caller, err := a.SignIn.Authenticate(ctx, r.Client, accessKey, secretKey)
	if errors.Is(err, access.ErrDenied) {
		err = refuse(http.StatusUnauthorized, "the access key or the secret key is wrong, or the key has expired")
	}
	r.Trace.User, r.Trace.AccessKey = caller.User, caller.AccessKey
	return caller, err
}

func whoami(_ context.Context, c call) (any, error) {
	return adminapi.Identity{User: c.caller.User, AccessKey: c.caller.AccessKey, Root: c.caller.Root, ReadOnly: c.caller.ReadOnly()}, nil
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
