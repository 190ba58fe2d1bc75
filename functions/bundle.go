package functions

import (
	"fmt"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

type (
	// BuildOptions adjust a build.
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

// BuildWith is Build with options.
func BuildWith(path string, opts BuildOptions) (Bundle, error) { return bundle.Build(path, opts) }

// BuildUpload bundles uploaded modules, and reads no file. Its errors wrap ErrInvalid.
func BuildUpload(upload Upload) (Bundle, error) {
	code, err := bundle.BuildUpload(upload)
	if err != nil {
		return Bundle{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return code, nil
}
