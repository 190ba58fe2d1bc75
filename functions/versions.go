package functions

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/catalog"
	"github.com/ledgestore/ledge/internal/invoke"
)

// Get describes one script. Like every method that takes a script's name, it
// fails with invoke.ErrNoScript if there is none, and shows no secret's value.
func (s *Service) Get(ctx context.Context, name string) (Script, error) {
	live, err := s.catalog.Live(ctx, name)
	if err != nil {
		return Script{}, err
	}
	script := *live
	script.Release = redact(script.Release)
	return script, nil
}

// List describes every script, in order of name.
func (s *Service) List(ctx context.Context) ([]Script, error) {
	scripts, err := s.catalog.List(ctx)
	for i := range scripts {
		scripts[i].Release = redact(scripts[i].Release)
	}
	return scripts, err
}

// Delete removes a script with its versions, secrets, triggers, assets and Durable Objects.
func (s *Service) Delete(ctx context.Context, name string) error {
	if err := s.catalog.Delete(ctx, name); err != nil {
		return err
	}
	s.retire(ctx, name)
	s.reach.cache.Forget(name)
	return nil
}

// Versions returns the versions that a script keeps, newest first.
func (s *Service) Versions(ctx context.Context, name string) ([]Release, error) {
	releases, err := s.catalog.Releases(ctx, name)
	for i := range releases {
		releases[i] = redact(releases[i])
	}
	return releases, err
}

// Version returns one of them, or fails with ErrNoVersion.
func (s *Service) Version(ctx context.Context, name, version string) (Release, error) {
	release, err := s.catalog.Release(ctx, name, version)
	if err != nil {
		return Release{}, err
	}
	return redact(*release), nil
}

// Deployments returns a script's latest deployments, newest first.
func (s *Service) Deployments(ctx context.Context, name string) ([]Deployment, error) {
	return s.catalog.Deployments(ctx, name)
}

// Activate makes a kept version live, with the bindings, secrets and assets that it had.
func (s *Service) Activate(ctx context.Context, name, version, message string) (Deployment, error) {
	if err := checkNote(Note{Message: message}); err != nil {
		return Deployment{}, invalid(err)
	}
	d := s.deployment(version, message)
	if err := s.catalog.Activate(ctx, name, d); errors.Is(err, catalog.ErrMigrated) {
		return Deployment{}, invalid(err)
	} else if err != nil {
		return Deployment{}, err
	}
	s.retire(ctx, name)
	return d, nil
}

// Previous returns the version to roll back to: the latest to have been live of
// those that are older than the live one. So each rollback goes further back.
func (s *Service) Previous(ctx context.Context, name string) (Release, error) {
	deployments, err := s.Deployments(ctx, name)
	if err != nil {
		return Release{}, err
	}
	releases, err := s.Versions(ctx, name)
	if err != nil {
		return Release{}, err
	}
	place := func(d Deployment) int {
		return slices.IndexFunc(releases, func(r Release) bool { return r.Version == d.Version })
	}
	for _, d := range deployments {
		if i := place(d); i > place(deployments[0]) {
			return releases[i], nil
		}
	}
	return Release{}, fmt.Errorf("%w: %s keeps none that was live before this one", ErrNoVersion, name)
}

func noScript(name string) error { return fmt.Errorf("%w: %.70q", invoke.ErrNoScript, name) }
