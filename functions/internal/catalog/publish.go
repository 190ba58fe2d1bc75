package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/kvstore"
)

// Base is what a new version may inherit from. For a new script it is zero.
type Base struct {
	Live, Newest Release
	Classes      settings.Classes
}

// Addition is a new version, and what goes with it.
type Addition struct {
	Release Release        // without its Number
	Code    *bundle.Bundle // nil if Release has no code, or that of the Base

	// Deployment makes the version live. A script's first must have one.
	Deployment *Deployment

	// Migrations are applied in the commit that makes it live.
	Migrations settings.Migrations

	// Accept can refuse the version, given the Base that it would be added to.
	Accept func(Base) error
}

// Base returns what a new version of a script would be added to.
func (c *Catalog) Base(ctx context.Context, name string) (Base, error) {
	for seen := kvstore.Revision(0); ; {
		h, err := c.history(ctx, name)
		if err != nil {
			return Base{}, err
		}
		base, err := c.base(ctx, name, h)
		if !errors.Is(err, ErrNoVersion) || h.revision == seen {
			return base, err
		}
		seen = h.revision
	}
}

func (c *Catalog) base(ctx context.Context, name string, h *history) (Base, error) {
	if h.revision == 0 {
		return Base{}, nil
	}
	live, liveErr := c.release(ctx, name, h.Deployments[0].Version)
	newest, err := c.release(ctx, name, h.Versions[0].Version)
	if err := errors.Join(liveErr, err); err != nil {
		return Base{}, err
	}
	script, err := c.Live(ctx, name)
	if err != nil {
		return Base{}, err
	}
	return Base{Live: *live, Newest: *newest, Classes: script.Classes}, nil
}

// Add stores a version, and returns it numbered.
func (c *Catalog) Add(ctx context.Context, a Addition) (Release, error) {
	if a.Code == nil {
		return c.add(ctx, a, nil)
	}
	if err := c.sweep(ctx, a.Release.Created); err != nil {
		return Release{}, fmt.Errorf("free abandoned code: %w", err)
	}
	var release Release
	staged, err := c.stage(ctx, a.Release, *a.Code)
	if err == nil {
		release, err = c.add(ctx, a, &staged)
	}
	if err != nil && !errors.Is(err, kvstore.ErrUnknown) {
		_ = c.discard(context.WithoutCancel(ctx), staged) // or else a later sweep does
	}
	return release, err
}

func (c *Catalog) add(ctx context.Context, a Addition, staged *staging) (Release, error) {
	r := a.Release
	err := c.update(ctx, r.Name, func(e *edit) error {
		if e.script == nil && a.Deployment == nil {
			return noScript(r.Name)
		}
		base, err := c.base(ctx, r.Name, e.history)
		if err == nil && a.Accept != nil {
			err = a.Accept(base)
		}
		if err != nil {
			return err
		}
		if staged != nil {
			e.txn.IfExists(staged.key())
			e.txn.Delete(staged.key())
		}
		if r.AssetsID != "" {
			c.assets.Hold(&e.txn, r.Name, r.AssetsID)
		}
		r.Number = base.Newest.Number + 1
		e.Versions = slices.Insert(e.Versions, 0, kept{r.Version, r.CodeID, r.AssetsID})
		if a.Deployment != nil {
			if err := e.activate(r, *a.Deployment, a.Migrations); err != nil {
				return err
			}
		}
		return put(&e.txn, versionPrefix+r.Version, r)
	})
	return r, err
}

// Activate makes a kept version the live one.
func (c *Catalog) Activate(ctx context.Context, name string, d Deployment) error {
	return c.update(ctx, name, func(e *edit) error {
		release, err := c.Release(ctx, name, d.Version)
		if err != nil {
			return err
		}
		return e.activate(*release, d, settings.Migrations{})
	})
}

// Delete removes a script, its versions and its Durable Objects.
func (c *Catalog) Delete(ctx context.Context, name string) error {
	return c.update(ctx, name, func(e *edit) error {
		if e.script == nil {
			return noScript(name)
		}
		e.setClasses(name, settings.Classes{})
		e.script = nil
		return nil
	})
}
