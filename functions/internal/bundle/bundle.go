// Package bundle turns a module and its imports into one program for goja.
package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// ExportHook is the function to which a program passes its module's exports.
const ExportHook = "__ledgeExport"

// NativeHook is the function from which built-in modules get, by name, what the runner provides.
const NativeHook = "__ledgeNative"

const maxErrorsShown = 10

// Bundle is a script ready to deploy.
type Bundle struct {
	// Code is the body of a strict async function with ExportHook in scope.
	// That gives it top-level await on an engine that has no modules.
	Code      string `json:"code"`
	SourceMap string `json:"source_map,omitempty"`
}

// Check reports whether the bundle is within the size limits.
func (b Bundle) Check() error {
	switch {
	case len(b.Code) > limits.CodeBytes:
		return fmt.Errorf("the bundled code is %d bytes; the limit is %d MiB", len(b.Code), limits.CodeBytes>>20)
	case len(b.SourceMap) > limits.SourceMapBytes:
		return fmt.Errorf("the source map is %d bytes; the limit is %d MiB", len(b.SourceMap), limits.SourceMapBytes>>20)
	}
	return nil
}

// BuildUpload bundles modules that were sent rather than found on disk.
func BuildUpload(Upload) (Bundle, error) { return Bundle{}, errors.ErrUnsupported }

// Build bundles the module at path.
func Build(path string, opts Options) (Bundle, error) {
	file, err := locate(path)
	if err != nil {
		return Bundle{}, err
	}
	result := api.Build(options(file, opts))
	if len(result.Errors) > 0 {
		return Bundle{}, describe(path, result.Errors)
	}
	var b Bundle
	for _, out := range result.OutputFiles {
		switch filepath.Ext(out.Path) {
		case ".js":
			b.Code = string(out.Contents)
		case ".map":
			if len(out.Contents) <= limits.SourceMapBytes { // traces can do without
				b.SourceMap = string(out.Contents)
			}
		}
	}
	return b, b.Check()
}

func locate(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	switch filepath.Ext(path) {
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		if info.Mode().IsRegular() {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("%s is not a JavaScript or TypeScript file (.js, .mjs, .ts)", path)
}

func options(file string, opts Options) api.BuildOptions {
	dir := filepath.Dir(file)
	specifier, _ := json.Marshal("./" + filepath.Base(file)) // a string always encodes
	define := map[string]string{"process.env.NODE_ENV": `"production"`}
	maps.Copy(define, opts.Define)
	return api.BuildOptions{
		Stdin: &api.StdinOptions{
			Contents:   fmt.Sprintf("import * as main from %s; %s(main);", specifier, ExportHook),
			ResolveDir: dir,
		},
		AbsWorkingDir:  dir,
		Outfile:        "bundle.js", // never written; the source map's paths are relative to it
		Bundle:         true,
		Format:         api.FormatESModule,
		Platform:       api.PlatformNeutral,
		Target:         api.ES2022,
		Conditions:     []string{"workerd", "worker", "browser"},
		MainFields:     []string{"browser", "module", "main"},
		Define:         define,
		Alias:          opts.Alias,
		Tsconfig:       opts.TSConfig,
		JSXFactory:     opts.JSXFactory,
		JSXFragment:    opts.JSXFragment,
		Sourcemap:      api.SourceMapExternal,
		SourcesContent: api.SourcesContentExclude,
		LegalComments:  api.LegalCommentsNone,
		Plugins:        []api.Plugin{{Name: "shebang", Setup: allowMarkedShebang}},
		Supported: map[string]bool{
			"async-generator": false,
			"dynamic-import":  false,
			"for-await":       false, // goja's own can overrun its stack when next() runs JavaScript
			"import-meta":     false,
			"top-level-await": true,
		},
	}
}

// allowMarkedShebang drops a byte order mark that comes before "#!", the one
// place where esbuild does not take it for white space.
func allowMarkedShebang(build api.PluginBuild) {
	const mark = "\uFEFF"
	build.OnLoad(api.OnLoadOptions{Filter: `\.[cm]?[jt]sx?$`, Namespace: "file"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		data, _ := os.ReadFile(args.Path) // esbuild reports a file that cannot be read
		if !bytes.HasPrefix(data, []byte(mark+"#!")) {
			return api.OnLoadResult{}, nil
		}
		return api.OnLoadResult{Contents: new(string(data[len(mark):])), Loader: api.LoaderDefault}, nil
	})
}

// describe lists errors as FILE:LINE:COLUMN, with files named as the user would.
func describe(path string, messages []api.Message) error {
	var lines []string
	for _, m := range messages[:min(len(messages), maxErrorsShown)] {
		where := path
		if at := m.Location; at != nil && at.File != "<stdin>" {
			where = fmt.Sprintf("%s:%d:%d", filepath.Join(filepath.Dir(path), at.File), at.Line, at.Column+1)
		}
		lines = append(lines, where+": "+m.Text)
	}
	if more := len(messages) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more errors", more))
	}
	return errors.New(strings.Join(lines, "\n"))
}
