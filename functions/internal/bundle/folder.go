package bundle

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// globalPrefix and a name import one of Options.Globals.
const globalPrefix = "global:"

// Build bundles the script at path with its imports.
func Build(path string, opts Options) (Bundle, error) {
	file, err := locate(path)
	if err != nil {
		return Bundle{}, err
	}
	rules, err := compileRules(opts.Rules)
	if err != nil {
		return Bundle{}, err
	}
	b := &build{Options: opts, main: "./" + filepath.Base(file), dir: filepath.Dir(file), shown: path, keepNames: true}
	f := &folder{build: b, rules: rules}
	b.modules = api.Plugin{Name: "folder", Setup: f.setUp}
	out, err := b.run()
	slices.Sort(f.read)
	if out.Files = slices.Compact(f.read); err == nil {
		out.Source = f.keep(out)
	}
	return out, err
}

func locate(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !isScript(path) || !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a JavaScript or TypeScript file (.js, .mjs, .ts)", path)
	}
	return filepath.Abs(path)
}

func isScript(path string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}, filepath.Ext(path))
}

// folder adds wrangler's rules to esbuild's own way of finding files.
type folder struct {
	*build
	rules []matcher

	mu   sync.Mutex
	read []string
}

// ruled marks a question that folder itself has put to the resolver.
type ruled struct{}

func (f *folder) setUp(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		if name, ok := strings.CutPrefix(args.Path, globalPrefix); ok && args.Namespace == builtinNamespace {
			return api.OnResolveResult{Path: f.Globals[name].Path, Namespace: string(f.Globals[name].Kind)}, nil
		}
		rule, ok := f.match(args.Path)
		if !ok || args.PluginData == (ruled{}) || len(args.With) > 0 {
			return api.OnResolveResult{}, nil
		}
		if rule.ignored {
			return refuse(fmt.Sprintf("%q matches a %s rule that is ignored, because an earlier one lacks `fallthrough = true`", args.Path, rule.kind)), nil
		}
		path, _, _ := strings.Cut(args.Path, "?")
		found := build.Resolve(path, api.ResolveOptions{Importer: args.Importer, ResolveDir: args.ResolveDir, Kind: args.Kind, PluginData: ruled{}})
		return api.OnResolveResult{Path: found.Path, Namespace: string(rule.kind), Errors: found.Errors}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: ".*"}, f.load)
}

func (f *folder) match(specifier string) (matcher, bool) {
	for _, rule := range f.rules {
		if rule.pattern.MatchString(specifier) {
			return rule, true
		}
	}
	return matcher{}, false
}

func (f *folder) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	if filepath.IsAbs(args.Path) && !strings.Contains(args.Path, "/node_modules/") {
		f.mu.Lock()
		f.read = append(f.read, args.Path)
		f.mu.Unlock()
	}
	kind := Kind(args.Namespace)
	if args.Namespace == "file" {
		if isScript(args.Path) {
			return dropMark(args.Path), nil
		}
		// Files that `import("./pages/" + name + ".html")` stands for come here unresolved.
		if rule, ok := f.match(filepath.ToSlash(args.Path)); ok && !rule.ignored && len(args.With) == 0 {
			kind = rule.kind
		}
	}
	if kind != Text && kind != Data && kind != Wasm {
		return api.OnLoadResult{}, nil
	}
	name, err := filepath.Rel(f.dir, args.Path)
	if err != nil {
		return api.OnLoadResult{}, err
	}
	if info, err := os.Stat(args.Path); err == nil && (info.Size() > limits.AttachedBytes || !info.Mode().IsRegular()) {
		return api.OnLoadResult{}, fmt.Errorf("%s must be a regular file of at most %d MiB", name, limits.AttachedBytes>>20)
	}
	content, err := os.ReadFile(args.Path)
	return f.attached.load(filepath.ToSlash(name), kind, content), err
}

// dropMark drops a byte order mark that comes before "#!", the one place where
// esbuild does not take it for white space.
func dropMark(path string) api.OnLoadResult {
	data, _ := os.ReadFile(path) // esbuild reports a file that cannot be read
	if !bytes.HasPrefix(data, []byte(byteOrderMark+"#!")) {
		return api.OnLoadResult{}
	}
	return api.OnLoadResult{Contents: new(string(data[len(byteOrderMark):])), Loader: api.LoaderDefault}
}
