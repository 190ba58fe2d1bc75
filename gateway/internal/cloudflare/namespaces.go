package cloudflare

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

const (
	namespacesPath = inAccount + "/storage/kv/namespaces"
	namespacePath  = namespacesPath + "/*"
)

func (a *API) namespaceRoutes() []route {
	return []route{
		{http.MethodGet, namespacesPath, a.listNamespaces},
		{http.MethodPost, namespacesPath, a.createNamespace},
		{http.MethodGet, namespacePath, a.opened(getNamespace)},
		{http.MethodPut, namespacePath, a.opened(renameNamespace)},
		{http.MethodDelete, namespacePath, a.opened(a.deleteNamespace)},
		{http.MethodGet, namespacePath + "/keys", a.opened(listKeys)},
	}
}

// opened runs a handler on the namespace that is the route's first name.
func (a *API) opened(handle func(context.Context, call, *kvgate.Session) (any, error)) func(context.Context, call) (any, error) {
	return func(ctx context.Context, c call) (any, error) {
		session, err := a.KV.Open(ctx, c.caller, c.names[0])
		if err != nil {
			return nil, err
		}
		return handle(ctx, c, session)
	}
}

func describeNamespace(ns *namespace.Namespace) adminapi.Namespace {
	return adminapi.Namespace{ID: ns.ID, Title: ns.Title, Owner: ns.Owner, SupportsURLEncoding: true}
}

func (a *API) listNamespaces(ctx context.Context, c call) (any, error) {
	order, err := c.choice("order", "title", "id")
	if err != nil {
		return nil, err
	}
	direction, err := c.choice("direction", "asc", "desc")
	if err != nil {
		return nil, err
	}
	all, err := a.KV.Namespaces(ctx, c.caller)
	if err != nil {
		return nil, err
	}
	list := each(all, describeNamespace)
	if order == "id" {
		slices.SortFunc(list, func(x, y adminapi.Namespace) int { return strings.Compare(x.ID, y.ID) })
	}
	if direction == "desc" {
		slices.Reverse(list)
	}
	return numbered(c, list)
}

func (a *API) createNamespace(ctx context.Context, c call) (any, error) {
	var body struct{ Title string }
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	ns, err := a.KV.Create(ctx, c.caller, body.Title)
	if err != nil {
		return nil, err
	}
	a.Log.Info("namespace created", "id", ns.ID, "title", ns.Title, "owner", ns.Owner)
	return describeNamespace(ns), nil
}

func getNamespace(_ context.Context, _ call, s *kvgate.Session) (any, error) {
	return describeNamespace(s.Namespace), nil
}

func renameNamespace(ctx context.Context, c call, s *kvgate.Session) (any, error) {
	var body struct{ Title string }
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	ns, err := s.Rename(ctx, body.Title)
	if err != nil {
		return nil, err
	}
	return describeNamespace(ns), nil
}

func (a *API) deleteNamespace(ctx context.Context, c call, s *kvgate.Session) (any, error) {
	if err := s.Remove(ctx); err != nil {
		return nil, err
	}
	a.Log.Info("namespace deleted", "id", s.Namespace.ID, "title", s.Namespace.Title, "by", c.caller.User)
	return describeNamespace(s.Namespace), nil
}

func listKeys(ctx context.Context, c call, s *kvgate.Session) (any, error) {
	limit, err := c.number("limit", namespace.MaxPageKeys, namespace.MaxPageKeys)
	if err != nil {
		return nil, err
	}
	listed, err := s.List(ctx, namespace.ListOptions{Prefix: c.query.Get("prefix"), Cursor: c.query.Get("cursor"), Limit: limit})
	if err != nil {
		return nil, err
	}
	keys := make([]adminapi.ListedKey, len(listed.Keys))
	for i, info := range listed.Keys {
		keys[i] = adminapi.ListedKey{Name: info.Key, Expiration: info.Expiration, Metadata: info.Metadata}
	}
	return page{keys, map[string]any{"count": len(keys), "cursor": listed.Cursor}}, nil
}
