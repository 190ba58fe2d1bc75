package d1engine

import (
	_ "embed" // for source
	"fmt"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/ledgestore/ledge/functions/internal/bundle"
)

// Class is the name of the built-in object's class.
const Class = "Database"

//go:embed object.ts
var source string

// Build returns the program that exports Class.
func Build() (bundle.Bundle, error) {
	module := api.Transform(source, api.TransformOptions{Loader: api.LoaderTS})
	if len(module.Errors) > 0 {
		return bundle.Bundle{}, fmt.Errorf("compile D1's object: %s", module.Errors[0].Text)
	}
	const name = "d1.js"
	return bundle.BuildUpload(bundle.Upload{
		Main: name, Modules: []bundle.Module{{Name: name, ContentType: "text/javascript+module", Content: module.Code}},
	})
}
