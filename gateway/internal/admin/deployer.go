package admin

import (
	"context"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

// Publish stores a version for Cloudflare's API, as this one would: the buckets,
// namespaces and databases that it binds are created for owner if they are missing.
func (a *API) Publish(ctx context.Context, name, owner string, d functions.Draft) (functions.Release, error) {
	bound := adminapi.Deployment{DeployOptions: d.Settings}
	if err := a.resolveBindings(ctx, bound, owner); err != nil {
		return functions.Release{}, err
	}
	d.Prepare = func() error {
		_, err := a.provision(ctx, bound, owner)
		return err
	}
	release, err := a.Scripts.Publish(ctx, name, d)
	if err == nil {
		a.Log.Info("script deployed", "script", name, "version", release.Version, "live", !d.Standby)
	}
	return release, err
}

// DeleteScript deletes a script and its routes, unless it is attached to a bucket.
func (a *API) DeleteScript(ctx context.Context, name string) error {
	_, err := a.deleteScript(ctx, call{names: []string{name}})
	return err
}
