package console

import (
	"embed"
	"fmt"
	"io/fs"
	"path"

	"github.com/evanw/esbuild/pkg/api"
)

// sources are embedded uncompiled, so that building ledge needs only Go.
//
//go:embed app
var sources embed.FS

// compile bundles a script or a style sheet with all that it imports.
func compile(entry string) ([]byte, error) {
	result := api.Build(api.BuildOptions{
		EntryPoints:   []string{entry},
		AbsWorkingDir: "/", // nothing is read from the disk, and the real one may be gone
		Plugins:       []api.Plugin{{Name: "embedded", Setup: readEmbedded}},
		Bundle:        true,
		Format:        api.FormatESModule,
		Target:        api.ES2022,

		MinifyWhitespace: true,
	})
	if len(result.Errors) > 0 {
		first := result.Errors[0]
		if at := first.Location; at != nil {
			return nil, fmt.Errorf("compile the console: %s:%d: %s", at.File, at.Line, first.Text)
		}
		return nil, fmt.Errorf("compile the console: %s", first.Text)
	}
	return result.OutputFiles[0].Contents, nil
}

func readEmbedded(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: "."}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		name := path.Join(path.Dir(args.Importer), args.Path)
		for _, candidate := range []string{name, name + ".ts", name + "/index.ts"} {
			if info, err := fs.Stat(sources, candidate); err == nil && !info.IsDir() {
				return api.OnResolveResult{Path: candidate, Namespace: "embedded"}, nil
			}
		}
		return api.OnResolveResult{}, fmt.Errorf("there is no file %s", name)
	})
	build.OnLoad(api.OnLoadOptions{Filter: "."}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		loader := api.LoaderTS
		if path.Ext(args.Path) == ".css" {
			loader = api.LoaderCSS
		}
		content, err := sources.ReadFile(args.Path)
		return api.OnLoadResult{Contents: new(string(content)), Loader: loader}, err
	})
}
