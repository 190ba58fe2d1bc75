package cloudflare

import (
	"context"
	"crypto/md5"
	"encoding/hex"
	"net/http"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/routes"
	"github.com/ledgestore/ledge/internal/adminapi"
)

// origin is a custom domain.
type origin struct {
	Hostname string `json:"hostname"`
	Enabled  *bool  `json:"enabled,omitempty"`
}

// addressRoutes stands a script's own host in for its workers.dev address.
func (a *API) addressRoutes() []route {
	return []route{
		{http.MethodGet, workersPath + "/subdomain", func(context.Context, call) (any, error) { return fields{"subdomain": "fn"}, nil }},
		{http.MethodGet, workersPath + "/workers/*", a.ofScript(a.getWorker)},
		{http.MethodGet, scriptPath + "/subdomain", a.ofScript(a.getSubdomain)},
		{http.MethodPost, scriptPath + "/subdomain", a.ofScript(a.setSubdomain)},
		{http.MethodPut, scriptPath + "/routes", a.ofScript(a.setRoutes)},
		{http.MethodPost, scriptPath + "/domains/changeset", a.ofScript(a.planDomains)},
		{http.MethodPut, scriptPath + "/domains/records", a.ofScript(a.setDomains)},
		{http.MethodGet, "/zones", listZones},
		{http.MethodGet, "/zones/-/workers/routes", a.listRoutes},
	}
}

func (a *API) getWorker(ctx context.Context, c call, s functions.Script) (any, error) {
	subdomain, err := a.getSubdomain(ctx, c, s)
	return fields{"id": s.Name, "name": s.Name, "subdomain": subdomain}, err
}

func (a *API) getSubdomain(ctx context.Context, _ call, s functions.Script) (any, error) {
	on, err := a.Routes.HasOwnHost(ctx, s.Name)
	return fields{"enabled": on, "previews_enabled": false, "url": a.Public.ScriptURL(s.Name)}, err
}

func (a *API) setSubdomain(ctx context.Context, c call, s functions.Script) (any, error) {
	var body struct{ Enabled *bool }
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if body.Enabled == nil {
		return nil, refuse(http.StatusBadRequest, codeParameter, `the request body needs "enabled": true or false`)
	}
	if err := a.Routes.Set(ctx, s.Name, adminapi.Routing{OwnHost: body.Enabled}, c.Host); err != nil {
		return nil, err
	}
	return a.getSubdomain(ctx, c, s)
}

// listZones has whichever zone is asked for, since root may route any name.
func listZones(_ context.Context, c call) (any, error) {
	var zones []fields
	if name := strings.ToLower(c.query.Get("name")); name != "" {
		zones = append(zones, fields{"id": idOf(name), "name": name, "status": "active"})
	}
	return numbered(c, zones)
}

// idOf makes an id in Cloudflare's shape for what is known by its name.
func idOf(name string) string {
	sum := md5.Sum([]byte(name))
	return hex.EncodeToString(sum[:])
}

func describeRoute(r routes.Route) fields {
	return fields{"id": idOf(r.Pattern), "pattern": r.Pattern, "script": r.Script}
}

func (a *API) listRoutes(ctx context.Context, _ call) (any, error) {
	all, err := a.Routes.List(ctx)
	return each(all, describeRoute), err
}

func (a *API) setRoutes(ctx context.Context, c call, s functions.Script) (any, error) {
	var asked []adminapi.Route
	if err := c.decode(&asked); err != nil {
		return nil, err
	}
	patterns := each(asked, func(r adminapi.Route) string { return r.Pattern })
	described := each(patterns, func(p string) fields { return describeRoute(routes.Route{Pattern: p, Script: s.Name}) })
	return described, a.Routes.Set(ctx, s.Name, adminapi.Routing{Routes: patterns}, c.Host)
}

func hostnames(origins []origin) []string {
	origins = slices.DeleteFunc(origins, func(o origin) bool { return o.Enabled != nil && !*o.Enabled })
	return each(origins, func(o origin) string { return strings.ToLower(o.Hostname) })
}

// planDomains has nothing for wrangler to ask about: a domain in use is refused.
func (a *API) planDomains(ctx context.Context, c call, s functions.Script) (any, error) {
	var origins []origin
	if err := c.decode(&origins); err != nil {
		return nil, err
	}
	want := hostnames(origins)
	if err := a.Routes.Check(ctx, s.Name, adminapi.Routing{Domains: want}, c.Host); err != nil {
		return nil, err
	}
	have, err := a.Routes.Of(ctx, s.Name)
	without := func(names, others []string) []origin {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
		return each(names, func(name string) origin { return origin{Hostname: name} })
	}
	return fields{"added": without(want, have.Domains), "removed": without(have.Domains, want), "updated": []origin{}, "conflicting": []origin{}}, err
}

func (a *API) setDomains(ctx context.Context, c call, s functions.Script) (any, error) {
	var body struct{ Origins []origin }
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if body.Origins == nil {
		return nil, refuse(http.StatusBadRequest, codeParameter, `the request body needs "origins"`)
	}
	names := hostnames(body.Origins)
	described := each(names, func(name string) fields { return fields{"id": idOf(name), "hostname": name, "service": s.Name} })
	return described, a.Routes.Set(ctx, s.Name, adminapi.Routing{Domains: names}, c.Host)
}
