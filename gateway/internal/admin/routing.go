package admin

import (
	"context"
	"errors"
	"net/http"

	"github.com/ledgestore/ledge/gateway/internal/routes"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *API) routingRoutes() []route {
	return []route{
		{http.MethodGet, "/routes", rootOnly, a.listRoutes},
		{http.MethodPost, "/routes", rootOnly, a.addRoute},
		{http.MethodDelete, "/routes", rootOnly, a.removeRoute},
	}
}

func (a *API) listRoutes(ctx context.Context, _ call) (any, error) {
	all, err := a.Routes.List(ctx)
	list := make([]adminapi.Route, len(all))
	for i, r := range all {
		list[i] = adminapi.Route(r)
	}
	return list, err
}

func (a *API) addRoute(ctx context.Context, c call) (any, error) {
	var want adminapi.Route
	if err := c.decode(&want, maxBodyBytes); err != nil {
		return nil, err
	}
	release, err := a.lockAttachments(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if want.Script != "" {
		if _, err := a.script(ctx, want.Script); err != nil {
			return nil, err
		}
	}
	r, err := a.Routes.Add(ctx, routes.Route(want), c.Host)
	if err != nil {
		return nil, routeError(err)
	}
	a.Log.Info("route added", "pattern", r.Pattern, "script", r.Script)
	return adminapi.Route(r), nil
}

func (a *API) removeRoute(ctx context.Context, c call) (any, error) {
	r, err := a.Routes.Remove(ctx, c.query.Get("pattern"))
	if err != nil {
		return nil, routeError(err)
	}
	a.Log.Info("route removed", "pattern", r.Pattern)
	return adminapi.Route(r), nil
}

// routeError gives its status to an error of the routes package.
func routeError(err error) error {
	switch {
	case errors.Is(err, routes.ErrInvalid):
		return refuse(http.StatusBadRequest, "%v", err)
	case errors.Is(err, routes.ErrNoRoute):
		return refuse(http.StatusNotFound, "%v", err)
	case errors.Is(err, routes.ErrConflict):
		return refuse(http.StatusConflict, "%v", err)
	}
	return err
}
