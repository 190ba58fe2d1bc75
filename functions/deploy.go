package functions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/catalog"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/settings"
)

// Draft is a version that has yet to be stored.
type Draft struct {
	Code     Bundle // empty if there are only assets
	Settings DeployOptions
	Note     Note

	Migrations Migrations

	// Keep lists the kinds of binding to carry over from the newest version,
	// where Settings does not use their names. Secrets always are.
	Keep []BindingKind

	Assets     *DraftAssets
	KeepAssets bool // carries the newest version's over, if Assets is nil

	// Standby stores the version and leaves the live one be. The script must exist.
	Standby bool

	// Prepare, if set, runs once the code has started and before it is stored, which
	// is the moment to create what it is bound to. An error from it ends the deploy.
	Prepare func() error
}

// DraftAssets are the static files of a Draft.
type DraftAssets struct {
	Upload string `json:"upload"` // the id of an AssetUpload that lacks no file
	AssetRules
}

// Deploy publishes code with its settings, and describes the script.
func (s *Service) Deploy(ctx context.Context, name string, code Bundle, opts DeployOptions) (Script, error) {
	if _, err := s.Publish(ctx, name, Draft{Code: code, Settings: opts}); err != nil {
		return Script{}, err
	}
	return s.Get(ctx, name)
}

// Publish makes a draft the live version of the script called name. Its code must
// first start in a runner; until then, and if it does not, the old version
// serves. Requests in flight finish on the version that they began with.
func (s *Service) Publish(ctx context.Context, name string, d Draft) (_ Release, err error) {
	if err := cmp.Or(settings.CheckScriptName(name), d.check()); err != nil {
		return Release{}, invalid(err)
	}
	if err := s.checkDeletions(ctx, name, d.Migrations); err != nil {
		return Release{}, err
	}
	next := Release{Note: d.Note, Size: len(d.Code.Code), Settings: d.Settings}
	next.CPUMillis = int(next.CPU().Milliseconds())
	if next.Bindings, err = s.seal(name, next.Bindings); err != nil {
		return Release{}, err
	}
	if d.Assets != nil {
		if next.AssetsID, err = s.assets.Seal(ctx, name, d.Assets.Upload, d.Assets.AssetRules); err != nil {
			return Release{}, assetError(err)
		}
	}
	r := recipe{standby: d.Standby, prepare: d.Prepare, migrations: d.Migrations, derive: func(base catalog.Base) (Release, error) {
		migrated, err := d.migrate(next, base)
		if err != nil {
			return Release{}, err
		}
		return d.inherit(migrated, base.Newest)
	}}
	if d.Code.Code != "" {
		r.code = &d.Code
	}
	return s.release(ctx, name, r)
}

func (d Draft) check() error {
	if d.Code.Code == "" && d.Assets != nil && len(d.Assets.WorkerFirst) > 0 {
		return errors.New("run_worker_first needs code to run")
	}
	return cmp.Or(d.Settings.Check(), d.Code.Check(), checkNote(d.Note))
}

func checkNote(n Note) error {
	if len(n.Message) > limits.MessageBytes || len(n.Tag) > limits.TagBytes {
		return fmt.Errorf("a message may be at most %d bytes, and a tag %d", limits.MessageBytes, limits.TagBytes)
	}
	return nil
}

// inherit completes next with what the draft takes from the version before.
func (d Draft) inherit(next, last Release) (Release, error) {
	if d.KeepAssets {
		next.AssetsID = cmp.Or(next.AssetsID, last.AssetsID)
	}
	next.Bindings = slices.Clone(next.Bindings)
	last.Bindings = withoutDev(last.Bindings)
	for i, b := range next.Bindings {
		old, found := last.Binding(b.Name)
		switch {
		case b.Dev && isSecret(old):
			next.Bindings[i] = old
		case b.Kind != InheritBinding:
		case found:
			next.Bindings[i] = old
		default:
			return Release{}, invalid(fmt.Errorf("the binding %q cannot be inherited, since the last version has none", b.Name))
		}
	}
	for _, old := range last.Bindings {
		if _, taken := next.Binding(old.Name); !taken && (isSecret(old) || slices.Contains(d.Keep, old.Kind)) {
			next.Bindings = append(next.Bindings, old)
		}
	}
	switch bound := slices.ContainsFunc(next.Bindings, func(b Binding) bool { return b.Kind == AssetsBinding }); {
	case next.AssetsID == "" && next.Size == 0:
		return Release{}, invalid(errors.New("it has neither code nor assets"))
	case next.AssetsID == "" && bound:
		return Release{}, invalid(errors.New("it has a binding to its assets, but no assets"))
	}
	return next, nil
}
