package functions

import (
	"fmt"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

type (
	// BuildOptions adjust the build of an Upload.
	BuildOptions = bundle.Options

	// Upload is a script as Cloudflare's API receives it.
	Upload = bundle.Upload

	// Module is one part of an Upload.
	Module = bundle.Module

	// Global is a part of an Upload that a service worker finds in a global variable.
	Global = bundle.Global
)

// MaxUploadBytes bounds the modules of an Upload together.
const MaxUploadBytes = limits.UploadBytes

// The kinds of Global.
const (
	TextGlobal = bundle.Text
	DataGlobal = bundle.Data
	WasmGlobal = bundle.Wasm
)

// Build bundles the JavaScript or TypeScript module at path with its imports.
// Its errors name the file, line and column.
func Build(path string) (Bundle, error) { return bundle.Build(path, bundle.Options{}) }

// BuildUpload bundles uploaded modules, and reads no file. Its errors wrap ErrInvalid.
func BuildUpload(upload Upload) (Bundle, error) {
	code, err := bundle.BuildUpload(upload)
	if err != nil {
		return Bundle{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return code, nil
}
