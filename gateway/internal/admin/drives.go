package admin

import (
	"context"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/drive"
)

func (a *API) listDrives(ctx context.Context, _ call) (any, error) {
	health, err := a.Blobs.Health(ctx)
	return describeDrives(health), err
}

func (a *API) addDrive(ctx context.Context, c call) (any, error) {
	return a.changeDrive(ctx, c, a.Drives.Add)
}

func (a *API) retireDrive(ctx context.Context, c call) (any, error) {
	return a.changeDrive(ctx, c, a.Drives.Retire)
}

func (a *API) changeDrive(ctx context.Context, c call, change func(path string) error) (any, error) {
	var d adminapi.DrivePath
	if err := c.decode(&d, maxBodyBytes); err != nil {
		return nil, err
	}
	if err := requireAbsolute(d.Path); err != nil {
		return nil, err
	}
	if err := change(d.Path); err != nil {
		return nil, err
	}
	return a.listDrives(ctx, c)
}

func (a *API) scrub(ctx context.Context, _ call) (any, error) {
	return a.Jobs.Start(ctx, adminapi.Scrub), nil
}

func (a *API) heal(ctx context.Context, c call) (any, error) {
	var h adminapi.Healing
	if c.Length != 0 {
		if err := c.decode(&h, maxBodyBytes); err != nil {
			return nil, err
		}
	}
	if len(h.Replace) > drive.MaxDrives {
		return nil, refuse(http.StatusBadRequest, "%d drives are to be replaced, and a machine has at most %d", len(h.Replace), drive.MaxDrives)
	}
	if err := requireAbsolute(h.Replace...); err != nil {
		return nil, err
	}
	for _, path := range a.knownFirst(h.Replace) {
		if err := a.Blobs.ReplaceDrive(ctx, path); err != nil {
			return nil, err
		}
	}
	return a.Jobs.Start(ctx, adminapi.Heal), nil
}

// knownFirst puts the drives' own paths before new ones. A new path stands in
// for any offline drive, and must not take one that has its own replacement.
func (a *API) knownFirst(paths []string) []string {
	var known, others []string
	for _, path := range paths {
		if slices.ContainsFunc(a.Drives.Own(), func(d *drive.Drive) bool { return d.Path == filepath.Clean(path) }) {
			known = append(known, path)
		} else {
			others = append(others, path)
		}
	}
	return append(known, others...)
}

func (a *API) job(context.Context, call) (any, error) {
	job, ok := a.Jobs.Latest()
	if !ok {
		return nil, refuse(http.StatusNotFound, "no scrub or heal has been asked for since the server started")
	}
	return job, nil
}

func requireAbsolute(paths ...string) error {
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			return refuse(http.StatusBadRequest, "a drive's path must be absolute, and %.200q is not", path)
		}
	}
	return nil
}
