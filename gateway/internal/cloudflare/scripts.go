package cloudflare

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions"
)

const (
	workersPath = inAccount + "/workers"
	scriptPath  = workersPath + "/scripts/*"
)

// Deployer changes scripts together with what they are bound and attached to.
type Deployer interface {
	// Publish creates for owner the buckets and namespaces that the draft lacks.
	Publish(ctx context.Context, name, owner string, d functions.Draft) (functions.Release, error)

	// DeleteScript refuses a script that is attached to a bucket.
	DeleteScript(ctx context.Context, name string) error
}

type scriptInfo struct {
	ID       string    `json:"id"`
	Tag      string    `json:"tag"`
	Tags     [0]string `json:"tags"`
	ETag     string    `json:"etag"`
	Modified time.Time `json:"modified_on"`
	Source   string    `json:"last_deployed_from"`

	MigrationTag string `json:"migration_tag,omitempty"`
}

// source is given for every deploy. Of any other, wrangler warns that changes will be lost.
const source = "wrangler"

func (a *API) scriptRoutes() []route {
	return []route{
		{http.MethodGet, workersPath + "/scripts", a.listScripts},
		{http.MethodGet, workersPath + "/services/*", a.ofScript(getService)},
		{http.MethodDelete, workersPath + "/services/*", a.ofScript(a.deleteScript)},
		{http.MethodDelete, scriptPath, a.ofScript(a.deleteScript)},
		{http.MethodGet, scriptPath + "/references", a.ofScript(a.references)},
		{http.MethodGet, scriptPath + "/settings", a.ofScript(getSettings)},
		{http.MethodPatch, scriptPath + "/script-settings", a.ofScript(patchSettings)},
		{http.MethodGet, scriptPath + "/schedules", a.ofScript(getSchedules)},
		{http.MethodPut, scriptPath + "/schedules", a.ofScript(a.setSchedules)},
		{http.MethodGet, workersPath + "/durable_objects/namespaces", a.listClasses},
		{http.MethodGet, workersPath + "/tails/by-consumer/*", none}, // none can be deployed
	}
}

// ofScript serves a route about a script that must exist.
func (a *API) ofScript(serve func(context.Context, call, functions.Script) (any, error)) func(context.Context, call) (any, error) {
	return func(ctx context.Context, c call) (any, error) {
		script, err := a.Scripts.Get(ctx, c.names[0])
		if err != nil {
			return nil, err
		}
		return serve(ctx, c, script)
	}
}

func none(context.Context, call) (any, error) { return []fields{}, nil }

func describeScript(s functions.Script) scriptInfo {
	return scriptInfo{ID: s.Name, Tag: s.Name, ETag: s.Version, Modified: s.Deployed, Source: source, MigrationTag: s.MigrationTag}
}

func (a *API) listScripts(ctx context.Context, _ call) (any, error) {
	scripts, err := a.Scripts.List(ctx)
	return each(scripts, describeScript), err
}

func (a *API) listClasses(ctx context.Context, c call) (any, error) {
	scripts, err := a.Scripts.List(ctx)
	if err != nil {
		return nil, err
	}
	var classes []fields
	for _, s := range scripts {
		for _, ns := range s.Namespaces {
			classes = append(classes, fields{
				"id": fmt.Sprintf("%032x", ns.ID), "name": s.Name + "_" + ns.Class, "script": s.Name, "class": ns.Class, "use_sqlite": true,
			})
		}
	}
	return numbered(c, classes)
}

func getService(_ context.Context, _ call, s functions.Script) (any, error) {
	return fields{"id": s.Name, "default_environment": fields{"environment": "production", "script": describeScript(s)}}, nil
}

func getSettings(_ context.Context, _ call, s functions.Script) (any, error) {
	settings := runtimeOf(s.Release)
	settings["bindings"] = append([]functions.Binding{}, s.Bindings...)
	return settings, nil
}

func runtimeOf(r functions.Release) fields {
	return fields{
		"compatibility_date":  r.CompatibilityDate,
		"compatibility_flags": append([]string{}, r.CompatibilityFlags...),
		"limits":              fields{"cpu_ms": r.CPUMillis},
	}
}

// patchSettings keeps nothing: tags and observability are for Cloudflare's dashboard.
func patchSettings(_ context.Context, c call, _ functions.Script) (any, error) {
	var settings unsupported
	if err := c.decode(&settings); err != nil {
		return nil, err
	}
	return fields{}, settings.check()
}

type schedule struct {
	Cron string `json:"cron"`
}

func getSchedules(_ context.Context, _ call, s functions.Script) (any, error) {
	return fields{"schedules": each(s.Crons, func(cron string) schedule { return schedule{cron} })}, nil
}

func (a *API) setSchedules(ctx context.Context, c call, s functions.Script) (any, error) {
	var schedules []schedule
	if err := c.decode(&schedules); err != nil {
		return nil, err
	}
	return fields{"schedules": schedules}, a.Scripts.SetCrons(ctx, s.Name, each(schedules, func(s schedule) string { return s.Cron }))
}

// callers returns the other scripts that are bound to one, or to its Durable Objects.
func (a *API) callers(ctx context.Context, name string) (names []string, _ error) {
	scripts, err := a.Scripts.List(ctx)
	for _, s := range scripts {
		if s.Name != name && slices.ContainsFunc(s.Bindings, func(b functions.Binding) bool { return b.Service == name || b.Script == name }) {
			names = append(names, s.Name)
		}
	}
	return names, err
}

func (a *API) references(ctx context.Context, _ call, s functions.Script) (any, error) {
	callers, err := a.callers(ctx, s.Name)
	return fields{"services": fields{"incoming": each(callers, func(name string) fields { return fields{"service": name} })}}, err
}

func (a *API) deleteScript(ctx context.Context, c call, s functions.Script) (any, error) {
	callers, err := a.callers(ctx, s.Name)
	if err != nil {
		return nil, err
	}
	if len(callers) > 0 && c.query.Get("force") != "true" {
		return nil, refuse(http.StatusConflict, codeParameter, "%s is bound by %s: force the delete, or unbind it first", s.Name, strings.Join(callers, ", "))
	}
	return nil, a.Deployer.DeleteScript(ctx, s.Name)
}
