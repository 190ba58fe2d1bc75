package cloudflare

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
)

// publicRoutes stands a bucket's site in for its r2.dev address.
func (a *API) publicRoutes() []route {
	const path = bucketsPath + "/*/domains/managed"
	return []route{
		{http.MethodGet, path, a.admitted("GetBucketPolicyStatus", access.GetBucketPolicyStatus, usage.ClassB, a.getPublic)},
		{http.MethodPut, path, a.admitted("PutBucketPolicy", access.PutBucketPolicy, usage.ClassA, a.setPublic)},
	}
}

func (a *API) describeSite(b *blobstore.Bucket, public bool) any {
	_, domain, _ := strings.Cut(a.Public.SiteURL(b.Name), "://")
	return map[string]any{"bucketId": b.Name, "domain": strings.TrimSuffix(domain, "/"), "enabled": public}
}

func (a *API) getPublic(_ context.Context, _ call, s *pipeline.Session) (any, error) {
	return a.describeSite(s.Bucket, s.Bucket.Config.Public), nil
}

func (a *API) setPublic(ctx context.Context, c call, s *pipeline.Session) (any, error) {
	var body struct{ Enabled *bool }
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if body.Enabled == nil {
		return nil, refuse(http.StatusBadRequest, codeParameter, `the request body needs "enabled": true or false`)
	}
	return a.describeSite(s.Bucket, *body.Enabled), s.Store().Configure(ctx, s.Bucket, func(config *blobstore.BucketConfig) error {
		if *body.Enabled && config.Access.Blocked().BlockPublicPolicy {
			return fmt.Errorf("%w: the bucket's public access block has BlockPublicPolicy set", access.ErrDenied)
		}
		config.Public = *body.Enabled
		return nil
	})
}
