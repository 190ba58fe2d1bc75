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

// Source returns the file that a script's live version was built from. It is
// kept only if the version was built from nothing else.
func (s *Service) Source(ctx context.Context, name string) (file Module, kept bool, err error) {
	live, err := s.catalog.Live(ctx, name)
	if err != nil || live.CodeID == "" {
		return Module{}, false, err
	}
	code, err := s.catalog.Code(ctx, &live.Release)
	file, kept = bundle.Source(code)
	return file, kept, err
}

// SetSource deploys one file as a script's code, with the settings, secrets and
// assets of the live version if there is one.
func (s *Service) SetSource(ctx context.Context, name string, file Module, note Note) (Release, error) {
	if err := cmp.Or(settings.CheckScriptName(name), checkNote(note)); err != nil {
		return Release{}, invalid(err)
	}
	upload := Upload{Main: file.Name, Modules: []Module{file}}
	if live, err := s.catalog.Live(ctx, name); err == nil {
		upload.Options = BuildOptions{CompatibilityDate: live.CompatibilityDate, CompatibilityFlags: live.CompatibilityFlags}
	} else if !errors.Is(err, invoke.ErrNoScript) {
		return Release{}, err
	}
	code, err := BuildUpload(upload)
	if err != nil {
		return Release{}, err
	}
	return s.release(ctx, name, recipe{code: &code, derive: func(base catalog.Base) (Release, error) {
		next, err := withSecrets(base, nil, nil, note)
		next.Size, next.CPUMillis = len(code.Code), int(next.CPU().Milliseconds())
		return next, err
	}})
}
