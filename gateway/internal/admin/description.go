package admin

import (
	"context"

	"github.com/ledgestore/ledge/gateway/internal/openapi"
)

func (a *API) description(context.Context, call) (any, error) { return a.described() }

func (a *API) describeRoutes() (any, error) {
	routes := make([]openapi.Route, len(a.routes))
	for i, r := range a.routes {
		routes[i] = openapi.Route{Method: r.method, Path: r.path, RootOnly: r.audience == rootOnly, Open: r.audience == anyone}
	}
	return openapi.Describe(routes)
}
