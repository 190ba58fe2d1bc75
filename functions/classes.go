package functions

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/catalog"
)

// migrate gives next the classes that the draft leaves the script with.
func (d Draft) migrate(next Release, base catalog.Base) (Release, error) {
	classes, err := base.Classes.Migrate(d.Migrations)
	if err != nil {
		return Release{}, invalid(err)
	}
	next.ClassNames = classes.Names()
	changed := classes.MigrationTag != base.Classes.MigrationTag || !slices.Equal(next.ClassNames, base.Classes.Names())
	switch {
	case changed && d.Standby:
		return Release{}, invalid(errors.New("a version with a new migration must go live at once"))
	case len(next.ClassNames) > 0 && next.Size == 0:
		return Release{}, invalid(errors.New("it has Durable Objects, but no code"))
	}
	return next, nil
}

// checkClasses requires every class that a version is bound to.
func (s *Service) checkClasses(ctx context.Context, r *Release) error {
	for _, b := range r.Bindings {
		switch {
		case b.Kind != DurableObjectBinding:
		case b.Script != "" && b.Script != r.Name:
			if _, err := s.catalog.Class(ctx, b.Script, b.Class); errors.Is(err, catalog.ErrNoClass) {
				return invalid(fmt.Errorf("binding %q: %w", b.Name, err))
			} else if err != nil {
				return err
			}
		case !slices.Contains(r.ClassNames, b.Class):
			return invalid(fmt.Errorf(`binding %q: the class %q has no Durable Objects: add a migration that lists it in "new_sqlite_classes"`, b.Name, b.Class))
		}
	}
	return nil
}

// checkDeletions refuses to delete objects that another script is bound to.
func (s *Service) checkDeletions(ctx context.Context, name string, m Migrations) error {
	live, err := s.catalog.Live(ctx, name)
	if err != nil || len(live.Namespaces) == 0 {
		return nil //nolint:nilerr // a new script has none, and any other failure recurs
	}
	next, err := live.Migrate(m)
	if err != nil {
		return invalid(err)
	}
	scripts, err := s.catalog.List(ctx)
	for _, other := range scripts {
		for _, b := range other.Bindings {
			if b.Script != name || other.Name == name {
				continue
			}
			_, had := live.Find(b.Class)
			if _, has := next.Find(b.Class); had && !has {
				return invalid(fmt.Errorf("the class %q cannot be deleted while the script %s is bound to it", b.Class, other.Name))
			}
		}
	}
	return err
}
