package functions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/catalog"
	"github.com/ledgestore/ledge/internal/keyspace"
)

var errNoBox = errors.New("this server has no key for secrets")

// SetSecrets deploys the live code as one new version, in which each named
// secret has the value given, or is gone if that is nil. The others are those
// of the newest version and then the live one, so none is lost to an earlier rollback.
func (s *Service) SetSecrets(ctx context.Context, name string, changes map[string]*string) (Release, error) {
	return s.changeSecrets(ctx, name, changes, Note{}, false)
}

// StageSecrets is SetSecrets for the code of the newest version, and leaves the live one be.
func (s *Service) StageSecrets(ctx context.Context, name string, changes map[string]*string, note Note) (Release, error) {
	return s.changeSecrets(ctx, name, changes, note, true)
}

func (s *Service) changeSecrets(ctx context.Context, name string, changes map[string]*string, note Note, standby bool) (Release, error) {
	note.Message = cmp.Or(note.Message, "Secrets changed")
	var set []Binding
	var removed []string
	for _, secret := range slices.Sorted(maps.Keys(changes)) {
		if value := changes[secret]; value != nil {
			set = append(set, Binding{Name: secret, Kind: SecretBinding, Text: *value})
		} else {
			removed = append(removed, secret)
		}
	}
	if len(changes) == 0 {
		return Release{}, invalid(errors.New("no secret was named"))
	}
	if err := cmp.Or(DeployOptions{Bindings: set}.Check(), checkNote(note)); err != nil {
		return Release{}, invalid(err)
	}
	set, err := s.seal(name, set)
	if err != nil {
		return Release{}, err
	}
	return s.release(ctx, name, recipe{standby: standby, derive: func(base catalog.Base) (Release, error) {
		if base.Live.Version == "" {
			return Release{}, noScript(name)
		}
		if standby {
			base.Live = base.Newest
		}
		return withSecrets(base, set, removed, note)
	}})
}

func withSecrets(base catalog.Base, set []Binding, removed []string, note Note) (Release, error) {
	live := base.Live
	next := Release{Note: note, CodeID: live.CodeID, AssetsID: live.AssetsID, Size: live.Size, Settings: live.Settings, ClassNames: live.ClassNames}
	next.Bindings = slices.DeleteFunc(slices.Clone(live.Bindings), isSecret)
	for _, b := range set {
		if other, taken := next.Binding(b.Name); taken {
			return Release{}, invalid(fmt.Errorf("the name %q belongs to a binding of type %s", b.Name, other.Kind))
		}
	}
	for _, name := range removed {
		named := func(b Binding) bool { return isSecret(b) && b.Name == name }
		if !slices.ContainsFunc(live.Bindings, named) && !slices.ContainsFunc(base.Newest.Bindings, named) {
			return Release{}, fmt.Errorf("%w: %.70q", ErrNoSecret, name)
		}
	}
	for _, b := range slices.Concat(set, withoutDev(base.Newest.Bindings), live.Bindings) {
		if _, taken := next.Binding(b.Name); isSecret(b) && !taken && !slices.Contains(removed, b.Name) {
			next.Bindings = append(next.Bindings, b)
		}
	}
	return next, nil
}

// ChangedSecrets names the secrets that making a version live would add, remove or change.
func (s *Service) ChangedSecrets(ctx context.Context, name, version string) (changed []string, err error) {
	live, err := s.catalog.Live(ctx, name)
	if err != nil {
		return nil, err
	}
	target, err := s.catalog.Release(ctx, name, version)
	if err != nil {
		return nil, err
	}
	for _, b := range slices.Concat(live.Bindings, target.Bindings) {
		before, _ := live.Binding(b.Name)
		after, _ := target.Binding(b.Name)
		if !slices.Equal(before.Sealed, after.Sealed) && !slices.Contains(changed, b.Name) {
			changed = append(changed, b.Name)
		}
	}
	return changed, nil
}

func isSecret(b Binding) bool { return b.Kind == SecretBinding }

func withoutDev(bindings []Binding) []Binding {
	return slices.DeleteFunc(slices.Clone(bindings), func(b Binding) bool { return b.Dev })
}

// sealedFor ties a secret to its script and name, but to no one version.
func sealedFor(script string, b Binding) string { return keyspace.Script + script + "/" + b.Name }

func (s *Service) seal(script string, bindings []Binding) ([]Binding, error) {
	bindings = slices.Clone(bindings)
	for i, b := range bindings {
		if !isSecret(b) {
			continue
		}
		if s.secrets == nil {
			return nil, errNoBox
		}
		bindings[i].Text, bindings[i].Sealed = "", s.secrets.Seal([]byte(b.Text), sealedFor(script, b))
	}
	return bindings, nil
}

// unseal is only for a runner's sake: nothing else sees what it returns.
func (s *Service) unseal(r Release) (Release, error) {
	r.Bindings = slices.Clone(r.Bindings)
	for i, b := range r.Bindings {
		if !isSecret(b) {
			continue
		}
		if s.secrets == nil {
			return Release{}, errNoBox
		}
		text, err := s.secrets.Unseal(b.Sealed, sealedFor(r.Name, b))
		if err != nil {
			return Release{}, fmt.Errorf("secret %q of %s: %w", b.Name, r.Name, err)
		}
		r.Bindings[i].Text, r.Bindings[i].Sealed = string(text), nil
	}
	return r, nil
}

// redact leaves only the names of secrets.
func redact(r Release) Release {
	r.Bindings = slices.Clone(r.Bindings)
	for i := range r.Bindings {
		r.Bindings[i].Sealed = nil
	}
	return r
}
