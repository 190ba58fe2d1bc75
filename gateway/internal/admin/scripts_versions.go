package admin

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

// shortID is how much of a version's id will do for it.
const shortID = 8

func (a *API) listVersions(ctx context.Context, c call) (any, error) {
	versions, err := a.Scripts.Versions(ctx, c.names[0])
	return versions, scriptError(err)
}

func (a *API) listDeployments(ctx context.Context, c call) (any, error) {
	deployments, err := a.Scripts.Deployments(ctx, c.names[0])
	return deployments, scriptError(err)
}

func (a *API) activate(ctx context.Context, c call) (any, error) {
	var want adminapi.Activation
	if err := c.decode(&want, maxBodyBytes); err != nil {
		return nil, err
	}
	name := c.names[0]
	release, err := a.findVersion(ctx, name, want.Version)
	done := adminapi.Activated{Number: release.Number}
	if err == nil {
		done.ChangedSecrets, err = a.Scripts.ChangedSecrets(ctx, name, release.Version)
	}
	if err == nil {
		done.Deployment, err = a.Scripts.Activate(ctx, name, release.Version, want.Message)
	}
	if err != nil {
		return nil, scriptError(err)
	}
	a.Log.Info("script version made live", "script", name, "version", release.Version)
	return done, nil
}

// findVersion takes a number, an id or the start of one, or "" for the version to roll back to.
func (a *API) findVersion(ctx context.Context, name, text string) (functions.Release, error) {
	if text == "" {
		return a.Scripts.Previous(ctx, name)
	}
	versions, err := a.Scripts.Versions(ctx, name)
	if err != nil {
		return functions.Release{}, err
	}
	versions = slices.DeleteFunc(versions, func(r functions.Release) bool {
		return text != strconv.Itoa(r.Number) && (len(text) < shortID || !strings.HasPrefix(r.Version, strings.ToLower(text)))
	})
	if len(versions) != 1 {
		return functions.Release{}, refuse(http.StatusNotFound, "%.70q is not the number or id of a version that %s keeps", text, name)
	}
	return versions[0], nil
}

func (a *API) setSecrets(ctx context.Context, c call) (any, error) {
	var changes map[string]*string
	if err := c.decode(&changes, 6*functions.MaxEnvBytes+maxBodyBytes); err != nil {
		return nil, err
	}
	release, err := a.Scripts.SetSecrets(ctx, c.names[0], changes)
	if err != nil {
		return nil, scriptError(err)
	}
	a.Log.Info("script secrets changed", "script", release.Name, "version", release.Version, "names", slices.Sorted(maps.Keys(changes)))
	return release, nil
}

func (a *API) setCrons(ctx context.Context, c call) (any, error) {
	var crons []string
	if err := c.decode(&crons, maxBodyBytes); err != nil {
		return nil, err
	}
	if err := a.Scripts.SetCrons(ctx, c.names[0], crons); err != nil {
		return nil, scriptError(err)
	}
	return a.script(ctx, c.names[0])
}
