package cloudflare

import (
	"context"
	"fmt"
	"net/http"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

func (a *API) metricsRoutes() []route { return []route{{http.MethodPost, "/graphql", a.graphQL}} }

// graphQL answers one query, known by its name: that of `wrangler r2 bucket info`.
func (a *API) graphQL(ctx context.Context, c call) (any, error) {
	const query = "getR2StorageMetrics"
	var body struct {
		OperationName string
		Variables     struct{ Filter struct{ BucketName string } }
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if body.OperationName != query {
		return nil, refuse(http.StatusBadRequest, codeNoRoute, "the only GraphQL query that ledge answers is %s", query)
	}
	c.names = []string{body.Variables.Filter.BucketName}
	return a.admitted("HeadBucket", access.ListBucket, usage.Free, storageMetrics)(ctx, c)
}

func storageMetrics(ctx context.Context, c call, s *pipeline.Session) (any, error) {
	if !c.caller.Owns(s.Bucket) {
		return nil, fmt.Errorf("%w: only the bucket's owner may see its figures", access.ErrDenied)
	}
	stored, err := s.Store().Stored(ctx, s.Bucket)
	if err != nil {
		return nil, err
	}
	const answer = `{"data":{"viewer":{"accounts":[{"r2StorageAdaptiveGroups":[{"max":{"objectCount":%d,"payloadSize":%d}}]}]}}}`
	return web.NewResponse(http.StatusOK, "application/json", fmt.Appendf(nil, answer, stored.Objects, stored.Bytes)), nil
}
