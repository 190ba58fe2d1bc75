package node

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

const (
	namespace = "ledge-node"

	// requireHook is the global through which a bundle asks for a module. Stored
	// bundles name it.
	requireHook = "__ledgeNode"

	// bareNames are the modules that Node.js also knows without "node:".
	bareNames = `assert(/strict)?|async_hooks|buffer|child_process|cluster|console|constants|crypto|dgram|` +
		`diagnostics_channel|domain|events|https?|http2|module|net|os|path(/posix|/win32)?|perf_hooks|process|` +
		`punycode|querystring|repl|stream(/consumers|/web)?|string_decoder|sys|tls|trace_events|tty|url|` +
		`util(/types)?|v8|vm|wasi|worker_threads|zlib|(dns|fs|inspector|readline|stream|timers)(/promises)?`
)

// askingOthers marks a resolution that the plugin itself began.
type askingOthers struct{}

// Plugin resolves Node.js's modules in a build. An import statement that names
// one which the script cannot have fails the build. A require or import() throws
// only if it runs, since packages use those to find out what they are running on.
func Plugin(c Compat) api.Plugin {
	return api.Plugin{Name: "node", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `^(node:.*|` + bareNames + `)$`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if args.PluginData == (askingOthers{}) {
				return api.OnResolveResult{}, nil
			}
			name, prefixed := strings.CutPrefix(args.Path, "node:")
			refusal := c.check(name)
			builtIn := refusal == nil && (prefixed || c.globals)
			if _, aliased := build.InitialOptions.Alias[args.Path]; aliased || !builtIn && !prefixed && hasPackage(build, args) {
				return api.OnResolveResult{}, nil
			}
			if refusal != nil && args.Kind == api.ResolveJSImportStatement {
				return api.OnResolveResult{Errors: []api.Message{{Text: refusal.Error()}}}, nil
			}
			return api.OnResolveResult{Path: name, Namespace: namespace, SideEffects: api.SideEffectsFalse}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: namespace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			name, err := json.Marshal(args.Path)
			return api.OnLoadResult{Contents: new(fmt.Sprintf("module.exports = %s(%s);", requireHook, name))}, err
		})
	}}
}

// hasPackage reports whether the project has a module of its own by that name,
// as npm's "buffer" and "events" are.
func hasPackage(build api.PluginBuild, args api.OnResolveArgs) bool {
	result := build.Resolve(args.Path, api.ResolveOptions{
		Importer:   args.Importer,
		Namespace:  args.Namespace,
		ResolveDir: args.ResolveDir,
		Kind:       args.Kind,
		PluginData: askingOthers{},
	})
	return len(result.Errors) == 0
}
