package admin

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

// JSON may spell a byte of text with six.
const (
	maxDeployBytes   = 6*(functions.MaxBundleBytes+functions.MaxEnvBytes+functions.MaxRulesBytes) + maxBodyBytes
	maxManifestBytes = 2 * functions.MaxManifestBytes // paths are mostly plain
	maxBatchBytes    = functions.MaxAssetBytes*4/3 + adminapi.MaxAssetBatch<<10

	assetWriters = 64 // which share their syncs
)

// deploy checks every name first, so that a misspelt one changes nothing.
func (a *API) deploy(ctx context.Context, c call) (any, error) {
	var d adminapi.Deployment
	if err := c.decode(&d, maxDeployBytes); err != nil {
		return nil, err
	}
	if err := a.checkDeployment(ctx, c, d); err != nil {
		return nil, err
	}
	var created []string
	release, err := a.Scripts.Publish(ctx, c.names[0], functions.Draft{
		Code: d.Bundle, Settings: d.DeployOptions, Note: d.Note, Keep: d.Keep, Assets: d.Assets, Standby: d.Standby,
		Migrations: d.Migrations,
		Prepare: func() error {
			made, err := a.provision(ctx, d, c.caller.User)
			created = append(created, made...)
			if on := d.Routing.OwnHost; err == nil && on != nil && !*on && !d.Standby {
				// Code that is not meant for the public must not be open to it for a moment.
				return a.Routes.Set(ctx, c.names[0], adminapi.Routing{OwnHost: on}, c.Host)
			}
			return err
		},
	})
	if err != nil {
		return nil, scriptError(err)
	}
	a.Log.Info("script deployed", "script", release.Name, "version", release.Version, "live", !d.Standby)

	if !d.Standby {
		if err := a.connect(ctx, c, d); err != nil {
			return nil, fmt.Errorf("%s was deployed, but %w", release.Name, err)
		}
	}
	described, err := a.script(ctx, release.Name)
	described.Release, described.Created = release, created
	return described, err
}

func (a *API) checkDeployment(ctx context.Context, c call, d adminapi.Deployment) error {
	if err := a.checkAttachment(ctx, d); err != nil {
		return err
	}
	if err := functions.CheckCrons(d.Crons); err != nil {
		return scriptError(err)
	}
	if err := a.Routes.Check(ctx, c.names[0], d.Routing, c.Host); err != nil {
		return routeError(err)
	}
	return a.resolveBindings(ctx, d, c.caller.User)
}

// checkAttachment requires a bucket that exists, or that the deploy will create.
func (a *API) checkAttachment(ctx context.Context, d adminapi.Deployment) (err error) {
	bound := slices.ContainsFunc(d.Bindings, func(b functions.Binding) bool { return b.Bucket == d.Bucket })
	switch {
	case d.Bucket == "" && d.Anonymous:
		err = refuse(http.StatusBadRequest, "anonymous applies only to a script attached to a bucket")
	case d.Bucket != "" && (d.Standby || d.Bundle.Code == ""):
		err = refuse(http.StatusBadRequest, "only code that goes live can be attached to a bucket")
	case d.Bucket != "" && !bound:
		_, err = a.bucket(ctx, d.Bucket)
	}
	return err
}

// connect gives a script that is live its triggers, routes and bucket.
func (a *API) connect(ctx context.Context, c call, d adminapi.Deployment) error {
	name := c.names[0]
	if d.Crons != nil {
		if err := a.Scripts.SetCrons(ctx, name, d.Crons); err != nil {
			return fmt.Errorf("its cron triggers were not set: %w", scriptError(err))
		}
	}
	if err := a.Routes.Set(ctx, name, d.Routing, c.Host); err != nil {
		return fmt.Errorf("its routes were not set: %w", routeError(err))
	}
	if d.Bucket != "" {
		if _, err := a.attachTo(ctx, d.Bucket, adminapi.Attachment{Script: name, Anonymous: d.Anonymous}); err != nil {
			return fmt.Errorf("not attached: %w", err)
		}
	}
	return nil
}

func (a *API) beginAssets(ctx context.Context, c call) (any, error) {
	var files functions.AssetManifest
	if err := c.decode(&files, maxManifestBytes); err != nil {
		return nil, err
	}
	upload, err := a.Scripts.BeginAssets(ctx, c.names[0], files)
	return upload, scriptError(err)
}

func (a *API) putAssets(ctx context.Context, c call) (any, error) {
	var files []adminapi.AssetFile
	if err := c.decode(&files, maxBatchBytes); err != nil {
		return nil, err
	}
	if len(files) > adminapi.MaxAssetBatch {
		return nil, refuse(http.StatusBadRequest, "there are %d files; the limit for one request is %d", len(files), adminapi.MaxAssetBatch)
	}
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(assetWriters)
	for _, f := range files {
		writers.Go(func() error {
			return a.Scripts.PutAsset(ctx, c.names[0], c.names[1], f.Hash, f.Type, bytes.NewReader(f.Content))
		})
	}
	return struct{}{}, scriptError(writers.Wait())
}
