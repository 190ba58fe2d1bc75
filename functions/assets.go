package functions

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/assets"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/nearcache"
	"github.com/ledgestore/ledge/internal/web"
)

// BeginAssets starts an upload of static files for a script, which need not exist yet.
func (s *Service) BeginAssets(ctx context.Context, name string, files AssetManifest) (AssetUpload, error) {
	if err := settings.CheckScriptName(name); err != nil {
		return AssetUpload{}, invalid(err)
	}
	upload, err := s.assets.Begin(ctx, name, files)
	return upload, assetError(err)
}

// PutAsset stores one of the files that an upload lacks. An empty contentType is served as none.
func (s *Service) PutAsset(ctx context.Context, name, upload, hash, contentType string, content io.Reader) error {
	if err := settings.CheckScriptName(name); err != nil {
		return invalid(err)
	}
	return assetError(s.assets.Put(ctx, name, upload, hash, contentType, content))
}

func assetError(err error) error {
	if errors.Is(err, assets.ErrInvalid) {
		return refusal{err}
	}
	return err
}

// refusal is an ErrInvalid that has a wording of its own.
type refusal struct{ error } // only ever seen as ErrInvalid

func (refusal) Is(target error) bool { return target == ErrInvalid }

// serveStatic answers a call without the script's code, or returns nil.
func (s *Service) serveStatic(ctx context.Context, script *Script, call invoke.Call) (*web.Response, error) {
	forFiles := script.AssetsID != "" && call.Bucket == nil && call.Schedule == nil
	switch {
	case script.CodeID == "" && forFiles:
		return s.fetchAsset(ctx, script, call.Request)
	case script.CodeID == "":
		return nil, fmt.Errorf("%w: %s has only static assets, and no code to run", invoke.ErrFailed, script.Name)
	case !forFiles:
		return nil, nil
	}
	ctx = s.near.Allow(ctx, nearcache.MaxAge)
	site, err := s.assets.Site(ctx, script.Name, script.AssetsID)
	if err != nil {
		return nil, err
	}
	return site.Intercept(ctx, call.Request, navigationsPreferAssets(script.Settings))
}

// fetchAsset is env.ASSETS.fetch.
func (s *Service) fetchAsset(ctx context.Context, script *Script, r *web.Request) (*web.Response, error) {
	ctx = s.near.Allow(ctx, nearcache.MaxAge)
	site, err := s.assets.Site(ctx, script.Name, script.AssetsID)
	if err != nil {
		return nil, err
	}
	return site.Serve(ctx, r)
}

func navigationsPreferAssets(s settings.Settings) bool {
	return slices.Contains(s.CompatibilityFlags, "assets_navigation_prefers_asset_serving") ||
		s.CompatibilityDate >= "2025-04-01" && !slices.Contains(s.CompatibilityFlags, "assets_navigation_has_no_effect")
}

// AssetID names the content of an answer whose body is a whole static file,
// served without the script's code. For any other it returns "".
func AssetID(response *web.Response) string {
	if body, ok := response.Body.(*assets.Body); ok {
		return body.ID
	}
	return ""
}
