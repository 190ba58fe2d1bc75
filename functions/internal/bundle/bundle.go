// Package bundle turns a script and its imports into one program for goja.
package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/node"
)

// ExportHook is the function to which a program passes its module's exports.
// Its members are what else the runner provides.
const ExportHook = "__ledgeExport"

const (
	maxErrorsShown = 10
	entryName      = "<stdin>" // traces leave out the frames of this source
	programName    = "bundle.js"
	newRegExp      = "unsupported-regexp"
)

// Bundle is a script ready to deploy.
type Bundle struct {
	// Code is the body of a strict async function with ExportHook in scope. That
	// gives it top-level await on an engine that has no modules. Its last line
	// may hold attachments: see Unpack.
	Code      string `json:"code"`
	SourceMap string `json:"source_map,omitempty"`

	// Source is the modules that it was built from, as JSON, if they can be kept for editing.
	Source string `json:"source,omitempty"`

	// Files are those that Build read, outside node_modules. They are set even if it failed.
	Files []string `json:"-"`
}

// Check reports whether the bundle is within the size limits.
func (b Bundle) Check() error {
	switch {
	case len(b.Code) > limits.CodeBytes:
		return fmt.Errorf("the bundled code is %d bytes; the limit is %d MiB", len(b.Code), limits.CodeBytes>>20)
	case len(b.SourceMap) > limits.SourceMapBytes:
		return fmt.Errorf("the source map is %d bytes; the limit is %d MiB", len(b.SourceMap), limits.SourceMapBytes>>20)
	case len(b.Source) > limits.SourceBytes:
		return fmt.Errorf("the source is %d bytes; the limit is %d MiB", len(b.Source), limits.SourceBytes>>20)
	case strings.ContainsRune(b.SourceMap, 0): // which ends it in the store
		return errors.New("the source map is not JSON")
	}
	return nil
}

// build is one run of the bundler, over a folder or an upload.
type build struct {
	Options
	main      string // as the entry imports it
	dir       string // where main is; errors and traces name files relative to it
	shown     string // main, as the user named it
	keepNames bool
	modules   api.Plugin // finds the script's files
	attached  attachments
}

func (b *build) run() (Bundle, error) {
	prelude := b.globalsPrelude()
	result := api.Build(b.options(prelude))
	if slices.ContainsFunc(result.Warnings, func(m api.Message) bool { return m.ID == newRegExp }) {
		result = api.Build(b.options(append(prelude, builtinNamespace+":regexp")))
	}
	if len(result.Errors) > 0 {
		return Bundle{}, b.describe(result.Errors)
	}
	var out Bundle
	for _, file := range result.OutputFiles {
		switch filepath.Ext(file.Path) {
		case ".js":
			out.Code = string(file.Contents)
		case ".map":
			out.SourceMap = tidyMap(file.Contents)
		}
	}
	trailer, err := b.attached.pack()
	out.Code += trailer
	return out, errors.Join(err, out.Check())
}

func (b *build) options(prelude []string) api.BuildOptions {
	var entry strings.Builder
	for _, module := range prelude {
		fmt.Fprintf(&entry, "import %s;", quote(module))
	}
	fmt.Fprintf(&entry, "import * as main from %s; %s(main);", quote(b.main), ExportHook)

	define := map[string]string{}
	for _, root := range []string{"", "global.", "globalThis."} {
		define[root+"process.env.NODE_ENV"] = `"production"`
	}
	maps.Copy(define, b.Define)
	return api.BuildOptions{
		Stdin:          &api.StdinOptions{Contents: entry.String(), ResolveDir: b.dir},
		AbsWorkingDir:  b.dir,
		Outfile:        programName, // never written; the source map's paths are relative to it
		Bundle:         true,
		Format:         api.FormatESModule,
		Platform:       api.PlatformNeutral,
		Target:         api.ES2022,
		Conditions:     []string{"workerd", "worker", "browser"},
		MainFields:     []string{"browser", "module", "main"},
		Loader:         scriptLoaders(),
		Define:         define,
		Alias:          b.Alias,
		Tsconfig:       b.TSConfig,
		JSXFactory:     b.JSXFactory,
		JSXFragment:    b.JSXFragment,
		KeepNames:      b.keepNames,
		Sourcemap:      api.SourceMapExternal,
		SourcesContent: api.SourcesContentExclude, // or esbuild reads any file that an uploaded map names
		LegalComments:  api.LegalCommentsNone,
		LogOverride:    map[string]api.LogLevel{newRegExp: api.LogLevelWarning},
		Plugins:        []api.Plugin{b.builtins(), node.Plugin(node.Choose(b.CompatibilityDate, b.CompatibilityFlags)), b.modules},
		Supported:      supportedSyntax(),
	}
}

// supportedSyntax is where goja differs from ES2022.
func supportedSyntax() map[string]bool {
	return map[string]bool{
		"async-generator":      false,
		"dynamic-import":       false,
		"for-await":            false, // goja's own can overrun its stack when next() runs JavaScript
		"import-meta":          false,
		"regexp-match-indices": false,
		"top-level-await":      true,
	}
}

// scriptLoaders allows JSX in any JavaScript file, as wrangler does.
func scriptLoaders() map[string]api.Loader {
	return map[string]api.Loader{".js": api.LoaderJSX, ".mjs": api.LoaderJSX, ".cjs": api.LoaderJSX}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// describe lists errors as FILE:LINE:COLUMN, with files named as the user would.
func (b *build) describe(messages []api.Message) error {
	var lines []string
	for _, m := range messages[:min(len(messages), maxErrorsShown)] {
		where := b.shown
		if at := m.Location; at != nil && authored(at.File) {
			file, uploaded := strings.CutPrefix(at.File, uploadNamespace+":")
			if !uploaded {
				file = filepath.Join(filepath.Dir(b.shown), file)
			}
			where = fmt.Sprintf("%s:%d:%d", file, at.Line, at.Column+1)
		}
		lines = append(lines, where+": "+m.Text)
	}
	if more := len(messages) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more errors", more))
	}
	return errors.New(strings.Join(lines, "\n"))
}
