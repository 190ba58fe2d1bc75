package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/kvstore"
)

// ErrNoVersion means that a script never had the version, or no longer keeps it.
var ErrNoVersion = errors.New("no such version")

// Deployment is the moment at which a version went live.
type Deployment struct {
	ID      string    `json:"id"` // a UUID
	Version string    `json:"version"`
	Created time.Time `json:"created"`
	Message string    `json:"message,omitempty"`
}

// history lists what a script keeps, newest first. It has a deployment from its first commit on.
type history struct {
	Versions    []kept       `json:"versions"`
	Deployments []Deployment `json:"deployments"`

	revision kvstore.Revision // zero if there is no such script
}

// kept is as much of a Release as freeing it needs.
type kept struct {
	Version  string `json:"version"`
	CodeID   string `json:"code,omitempty"`
	AssetsID string `json:"assets,omitempty"`
}

func (h *history) has(version string) bool {
	return slices.ContainsFunc(h.Versions, func(k kept) bool { return k.Version == version })
}

// trim forgets the oldest versions but the live one, and returns them. Those
// that share their code and assets count once, so that setting a few secrets
// does not use up the way back.
func (h *history) trim() (dropped []kept) {
	h.Deployments = h.Deployments[:min(len(h.Deployments), limits.KeptDeployments)]
	var versions []kept
	uploads := map[[2]string]bool{}
	for _, k := range h.Versions {
		upload := [2]string{k.CodeID, k.AssetsID}
		room := len(versions) < limits.KeptVersions && (uploads[upload] || len(uploads) < limits.KeptUploads)
		if room || k.Version == h.Deployments[0].Version {
			versions, uploads[upload] = append(versions, k), true
		} else {
			dropped = append(dropped, k)
		}
	}
	h.Versions = versions
	return dropped
}

func (c *Catalog) history(ctx context.Context, name string) (*history, error) {
	if len(name) > limits.NameBytes {
		return new(history), nil
	}
	entry, err := c.meta.Get(ctx, historyPrefix+name)
	if errors.Is(err, kvstore.ErrNotFound) {
		return new(history), nil
	}
	if err != nil {
		return nil, err
	}
	h, err := decode[history](entry)
	if err == nil {
		h.revision = entry.Revision
	}
	return h, err
}

func (c *Catalog) existing(ctx context.Context, name string) (*history, error) {
	h, err := c.history(ctx, name)
	if err == nil && h.revision == 0 {
		err = noScript(name)
	}
	return h, err
}

// Release returns one kept version of a script.
func (c *Catalog) Release(ctx context.Context, name, version string) (*Release, error) {
	h, err := c.existing(ctx, name)
	if err != nil {
		return nil, err
	}
	if !h.has(version) {
		return nil, noVersion(name, version)
	}
	return c.release(ctx, name, version)
}

func (c *Catalog) release(ctx context.Context, name, version string) (*Release, error) {
	entry, err := c.meta.Get(ctx, versionPrefix+version)
	if errors.Is(err, kvstore.ErrNotFound) {
		err = noVersion(name, version)
	}
	if err != nil {
		return nil, err
	}
	return decode[Release](entry)
}

// Releases returns the versions that a script keeps, newest first.
func (c *Catalog) Releases(ctx context.Context, name string) ([]Release, error) {
	h, err := c.existing(ctx, name)
	if err != nil {
		return nil, err
	}
	var releases []Release
	for _, k := range h.Versions {
		switch release, err := c.release(ctx, name, k.Version); {
		case err == nil:
			releases = append(releases, *release)
		case !errors.Is(err, ErrNoVersion): // which a deploy has just dropped
			return nil, err
		}
	}
	return releases, nil
}

// Deployments returns a script's latest deployments, newest first.
func (c *Catalog) Deployments(ctx context.Context, name string) ([]Deployment, error) {
	h, err := c.existing(ctx, name)
	if err != nil {
		return nil, err
	}
	return h.Deployments, nil
}

// AssetsInUse returns the ids of the assets that a script's versions name.
func (c *Catalog) AssetsInUse(ctx context.Context, name string) (ids []string, err error) {
	h, err := c.history(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, k := range h.Versions {
		ids = append(ids, k.AssetsID)
	}
	return ids, nil
}

func noVersion(name, version string) error {
	return fmt.Errorf("%w: %s keeps none called %.70q", ErrNoVersion, name, version)
}
