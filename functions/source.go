package functions

import (
	"cmp"
	"context"
	"errors"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/catalog"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/internal/invoke"
)

// Source is the form in which a version's code can be edited.
type Source = bundle.Source

// Source returns the code of a script's live version, and an id that changes with
// that code. One that has only assets has neither.
func (s *Service) Source(ctx context.Context, name string) (_ Source, id string, _ error) {
	live, err := s.catalog.Live(ctx, name)
	if err != nil || live.CodeID == "" {
		return Source{}, "", err
	}
	source, err := s.sourceOf(ctx, &live.Release)
	return source, live.CodeID, err
}

func (s *Service) sourceOf(ctx context.Context, release *Release) (Source, error) {
	code, err := s.catalog.Code(ctx, release)
	if err != nil {
		return Source{}, err
	}
	return bundle.SourceOf(code)
}

// SetSource deploys one file as a script's code, with the settings, secrets and
// assets of the live version if there is one.
func (s *Service) SetSource(ctx context.Context, name string, file Module, note Note) (Release, error) {
	if err := cmp.Or(settings.CheckScriptName(name), checkNote(note)); err != nil {
		return Release{}, invalid(err)
	}
	upload := Upload{Main: file.Name, Modules: []Module{file}}
	if live, err := s.catalog.Live(ctx, name); err == nil {
		upload.Options = buildOptions(&live.Release)
	} else if !errors.Is(err, invoke.ErrNoScript) {
		return Release{}, err
	}
	code, err := BuildUpload(upload)
	if err != nil {
		return Release{}, err
	}
	return s.replaceCode(ctx, name, "", code, note)
}

// EditSource is SetSource with new texts for some of the modules that Source gave
// with id. It fails with ErrStale rather than mix them with those of other code.
func (s *Service) EditSource(ctx context.Context, name, id string, texts map[string]string, note Note) (Release, error) {
	if err := checkNote(note); err != nil {
		return Release{}, invalid(err)
	}
	live, err := s.catalog.Live(ctx, name)
	if err != nil {
		return Release{}, err
	}
	if id == "" || live.CodeID != id {
		return Release{}, ErrStale
	}
	source, err := s.sourceOf(ctx, &live.Release)
	if err != nil {
		return Release{}, err
	}
	code, err := bundle.Edit(source, texts, buildOptions(&live.Release))
	if err != nil {
		return Release{}, invalid(err)
	}
	return s.replaceCode(ctx, name, id, code, note)
}

func buildOptions(r *Release) BuildOptions {
	return BuildOptions{CompatibilityDate: r.CompatibilityDate, CompatibilityFlags: r.CompatibilityFlags}
}

// replaceCode replaces the live code, which must have the old id if that is given.
func (s *Service) replaceCode(ctx context.Context, name, old string, code Bundle, note Note) (Release, error) {
	return s.release(ctx, name, recipe{code: &code, derive: func(base catalog.Base) (Release, error) {
		if old != "" && base.Live.CodeID != old {
			return Release{}, ErrStale
		}
		next, err := withSecrets(base, nil, nil, note)
		next.Size, next.CPUMillis = len(code.Code), int(next.CPU().Milliseconds())
		return next, err
	}})
}
