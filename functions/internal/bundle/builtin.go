package bundle

import (
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

const builtinNamespace = "ledge"

//go:embed builtin/*.ts
var builtinFiles embed.FS

// builtins supplies Cloudflare's modules, and what the entry imports before the script.
func (b *build) builtins() api.Plugin {
	return api.Plugin{Name: "builtins", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `^(cloudflare|` + builtinNamespace + `):`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if _, aliased := b.Alias[args.Path]; aliased {
				return api.OnResolveResult{}, nil
			}
			name := strings.TrimPrefix(args.Path, builtinNamespace+":")
			if strings.HasPrefix(name, "cloudflare:") && !isCloudflareModule(name) && args.Kind == api.ResolveJSImportStatement {
				return refuse(noModule(name)), nil
			}
			return api.OnResolveResult{Path: name, Namespace: builtinNamespace}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: builtinNamespace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			// A library may try a module and do without it, so a dynamic import fails only when it runs.
			source := "throw new Error(" + quote(noModule(args.Path)) + ");"
			if file, err := builtinFiles.ReadFile("builtin/" + strings.TrimPrefix(args.Path, "cloudflare:") + ".ts"); err == nil {
				source = string(file)
			} else if args.Path == "globals" {
				source = b.globalsModule()
			}
			return api.OnLoadResult{Contents: &source, Loader: api.LoaderTS, ResolveDir: b.dir}, nil
		})
	}}
}

func isCloudflareModule(name string) bool {
	return slices.Contains([]string{"cloudflare:email", "cloudflare:sockets", "cloudflare:workers"}, name)
}

func noModule(name string) string {
	return fmt.Sprintf("%q is not supported: of Cloudflare's modules there are only cloudflare:workers and cloudflare:sockets", name)
}

func refuse(reason string) api.OnResolveResult {
	return api.OnResolveResult{Errors: []api.Message{{Text: reason}}}
}

// globalsPrelude returns the modules that set a service worker's globals.
// Like wrangler, it takes for one any script without `export default`.
func (b *build) globalsPrelude() []string {
	entry := api.Build(api.BuildOptions{
		EntryPoints:   []string{b.main},
		AbsWorkingDir: b.dir,
		Loader:        scriptLoaders(),
		Tsconfig:      b.TSConfig,
		Plugins:       []api.Plugin{b.modules},
		Format:        api.FormatESModule,
		Metafile:      true,
	})
	var meta struct {
		Inputs  map[string]struct{ Format string }
		Outputs map[string]struct{ Exports []string }
	}
	_ = json.Unmarshal([]byte(entry.Metafile), &meta) // the build proper reports any fault
	for _, input := range meta.Inputs {
		for _, output := range meta.Outputs {
			if input.Format == "esm" && slices.Contains(output.Exports, "default") {
				return nil
			}
		}
	}
	return []string{builtinNamespace + ":globals"}
}

func (b *build) globalsModule() string {
	var source strings.Builder
	fmt.Fprintf(&source, "%s.exposeEnv();\n", ExportHook)
	for i, name := range slices.Sorted(maps.Keys(b.Globals)) {
		fmt.Fprintf(&source, "import g%d from %s; globalThis[%s] = g%[1]d;\n", i, quote(globalPrefix+name), quote(name))
	}
	return source.String()
}
