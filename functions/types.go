package functions

import (
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/functions/internal/assets"
	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/catalog"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/settings"
)

// These all travel as JSON.
type (
	// Bundle is a module and its imports as one program.
	Bundle = bundle.Bundle

	// Script is a script's live version and its cron triggers.
	Script = catalog.Script

	// Release is one version of a script.
	Release = catalog.Release

	// Deployment is the moment at which a version went live.
	Deployment = catalog.Deployment

	// Note is what an author says about a version.
	Note = catalog.Note

	// DeployOptions are the settings of one version.
	DeployOptions = settings.Settings

	// Binding is one property of a script's env.
	Binding = settings.Binding

	// BindingKind says what a Binding is.
	BindingKind = settings.Kind

	// Migrations change which of a script's classes have Durable Objects.
	Migrations = settings.Migrations

	// AssetManifest lists static files by path.
	AssetManifest = assets.Manifest

	// AssetUpload is a manifest whose files are being stored.
	AssetUpload = assets.Upload

	// AssetRules say how static files are served.
	AssetRules = assets.Rules
)

// The kinds of Binding.
const (
	TextBinding    = settings.Text
	JSONBinding    = settings.JSON
	SecretBinding  = settings.Secret
	KVBinding      = settings.KV
	R2Binding      = settings.R2
	ServiceBinding = settings.Service
	AssetsBinding  = settings.Assets
	VersionBinding = settings.Version
	InheritBinding = settings.Inherit

	DurableObjectBinding = settings.DurableObject
	D1Binding            = settings.D1
	HyperdriveBinding    = settings.Hyperdrive
)

// What a request has to have room for. Sizes are before JSON's escapes.
const (
	MaxBundleBytes   = limits.CodeBytes + limits.SourceMapBytes + limits.SourceBytes
	MaxEnvBytes      = settings.MaxEnvBytes
	MaxAssetBytes    = limits.AssetBytes
	MaxRulesBytes    = 2*limits.RuleFileBytes + limits.WorkerFirstRules*limits.AssetPathBytes
	MaxManifestBytes = limits.ManifestBytes + 64*limits.AssetFiles

	// AssetUploadLifetime is how long an AssetUpload has to become part of a version.
	AssetUploadLifetime = assets.UploadLifetime
)

var (
	// ErrInvalid wraps the reason why a change was refused. Nothing has changed.
	ErrInvalid = errors.New("invalid script")

	// ErrNoVersion means that a script never had the version, or no longer keeps it.
	ErrNoVersion = catalog.ErrNoVersion

	// ErrStale means that an edit was made to code that is no longer live.
	ErrStale = errors.New("other code was deployed since this was read")

	// ErrNoSecret means that a script has no secret of that name.
	ErrNoSecret = errors.New("no such secret")
)

// invalid makes a refusal of err, unless that is nil.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrInvalid, err)
}
