package functions

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/catalog"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/internal/invoke"
)

// MaxBundleBytes bounds a Bundle's code and source map together, before JSON's escapes.
const MaxBundleBytes = limits.CodeBytes + limits.SourceMapBytes

// ErrInvalid wraps the reason why a deploy was refused. Nothing has changed.
var ErrInvalid = errors.New("invalid script")

type (
	// Bundle is a module and its imports as one program. It travels as JSON.
	Bundle = bundle.Bundle

	// Script describes the live version of a script. It travels as JSON.
	Script = catalog.Script

	// DeployOptions are the settings of one version. They travel as JSON.
	DeployOptions = settings.Settings

	// Binding is one property of a script's env.
	Binding = settings.Binding
)

// The kinds of Binding.
const (
	TextBinding = settings.Text
	JSONBinding = settings.JSON
	KVBinding   = settings.KV
	R2Binding   = settings.R2
)

// Build bundles the JavaScript or TypeScript module at path with its imports.
// Its errors name the file, line and column.
func Build(path string) (Bundle, error) { return bundle.Build(path, bundle.Options{}) }

// Deploy makes code the live version of the script called name. The code must
// first start in a runner; until then, and if it does not, the old version
// serves. Requests in flight finish on the version that they began with.
//
// Each prepare runs once the code has started and before it goes live, which is
// the moment to create what it is bound to. An error from one ends the deploy.
func (s *Service) Deploy(ctx context.Context, name string, code Bundle, opts DeployOptions, prepare ...func() error) (Script, error) {
	if err := cmp.Or(checkName(name), opts.Check(), code.Check()); err != nil {
		return Script{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	opts.CPUMillis = int(opts.CPU().Milliseconds())
	script := Script{
		Name:     name,
		Version:  strings.ToLower(rand.Text()),
		Deployed: time.Now().UTC(),
		Size:     len(code.Code),
		Settings: opts,
	}
	err := s.pool.Start(ctx, script.Version, program(&script, code))
	if failure, ok := errors.AsType[*host.ScriptError](err); ok {
		return Script{}, fmt.Errorf("%w: %s does not start: %s", ErrInvalid, name, failure.Reason)
	}
	for i := 0; err == nil && i < len(prepare); i++ {
		err = prepare[i]()
	}
	if err == nil {
		err = s.catalog.Publish(ctx, script, code)
	}
	if err != nil {
		return Script{}, fmt.Errorf("deploy %s: %w", name, err)
	}
	s.pool.Retire(name, script.Version)
	return script, nil
}

// Get describes one script, or fails with invoke.ErrNoScript.
func (s *Service) Get(ctx context.Context, name string) (Script, error) {
	live, err := s.catalog.Live(ctx, name)
	if err != nil {
		return Script{}, err
	}
	return *live, nil
}

// List describes every script, in order of name.
func (s *Service) List(ctx context.Context) ([]Script, error) { return s.catalog.List(ctx) }

// Delete removes a script, or fails with invoke.ErrNoScript.
func (s *Service) Delete(ctx context.Context, name string) error {
	if checkName(name) != nil {
		return fmt.Errorf("%w: %.70q", invoke.ErrNoScript, name)
	}
	if err := s.catalog.Delete(ctx, name); err != nil {
		return err
	}
	s.pool.Retire(name, "")
	return nil
}

// checkName accepts DNS labels, since a script's name is part of its host.
func checkName(name string) error {
	const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789-"
	if name == "" || len(name) > limits.NameBytes || strings.Trim(name, alphabet) != "" || strings.Trim(name, "-") != name {
		return fmt.Errorf("the name %.70q must be 1 to %d lower-case letters, digits and inner hyphens", name, limits.NameBytes)
	}
	return nil
}
