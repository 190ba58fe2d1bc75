package functions

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/google/uuid"

	"github.com/ledgestore/ledge/functions/internal/catalog"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/internal/invoke"
)

const maxRaces = 64 // each means that another version of the script was stored

var errRaced = errors.New("other deploys keep changing what this one inherits")

// recipe makes a version out of those that a script has.
type recipe struct {
	// derive must give the same answer for as long as what it inherits is the same.
	derive  func(catalog.Base) (Release, error)
	code    *Bundle // nil if it is inherited, or there is none
	standby bool
	prepare func() error

	migrations Migrations
}

// release stores a version that has been seen to start. Starting is slow, so no
// lock is held: if a secret was set meanwhile, say, it begins again.
func (s *Service) release(ctx context.Context, name string, r recipe) (Release, error) {
	defer s.retire(ctx, name)
	for attempt := 1; ; attempt++ {
		release, err := s.attempt(ctx, name, r)
		switch {
		case err == nil:
			return redact(release), nil
		case errors.Is(err, ErrInvalid):
			return Release{}, err
		case attempt == maxRaces || !errors.Is(err, errRaced) && !errors.Is(err, catalog.ErrNoCode):
			return Release{}, fmt.Errorf("deploy %s: %w", name, err)
		}
	}
}

func (s *Service) attempt(ctx context.Context, name string, r recipe) (Release, error) {
	base, err := s.catalog.Base(ctx, name)
	if err != nil {
		return Release{}, err
	}
	if r.standby && base.Live.Version == "" {
		return Release{}, noScript(name)
	}
	derived, err := r.derive(base)
	if err != nil {
		return Release{}, err
	}
	release := derived
	release.Name, release.Version, release.Created = name, uuid.NewString(), s.now().UTC()
	if r.code != nil {
		release.CodeID = release.Version
	}
	if err = s.prove(ctx, &release, r.code); err == nil && r.prepare != nil {
		err = r.prepare()
	}
	if err != nil {
		return Release{}, err
	}
	addition := catalog.Addition{Release: release, Code: r.code, Migrations: r.migrations, Accept: func(base catalog.Base) error {
		if again, err := r.derive(base); err != nil || !reflect.DeepEqual(again, derived) {
			return errRaced
		}
		return nil
	}}
	if !r.standby {
		addition.Deployment = new(s.deployment(release.Version, release.Message))
	}
	return s.catalog.Add(ctx, addition)
}

// prove checks a version with all that it inherits, and starts its code.
func (s *Service) prove(ctx context.Context, release *Release, code *Bundle) error {
	open, err := s.unseal(*release)
	if err != nil {
		return err
	}
	if err := open.Check(); err != nil || release.CodeID == "" {
		return invalid(err)
	}
	if err := s.checkClasses(ctx, release); err != nil {
		return err
	}
	if code == nil {
		kept, err := s.catalog.Code(ctx, release)
		if err != nil {
			return err
		}
		code = &kept
	}
	err = s.pool.Start(ctx, release.Version, program(&open, *code))
	if failure, ok := errors.AsType[*host.ScriptError](err); ok {
		return invalid(fmt.Errorf("%s does not start: %s", release.Name, failure.Reason))
	}
	return err
}

func (s *Service) deployment(version, message string) Deployment {
	return Deployment{ID: uuid.NewString(), Version: version, Created: s.now().UTC(), Message: message}
}

// retire lets the runners of every version but the live one finish and stop.
func (s *Service) retire(ctx context.Context, name string) {
	var keep string
	if live, err := s.catalog.Live(ctx, name); err == nil {
		keep = live.Version
	} else if !errors.Is(err, invoke.ErrNoScript) {
		return // any of them may be the live one
	}
	s.pool.Retire(name, keep)
}
