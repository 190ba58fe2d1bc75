package bundle

import "github.com/evanw/esbuild/pkg/api"

// nodeCompat adds Node.js's modules to a build. It returns the modules to
// import before the script's own.
func nodeCompat(*api.BuildOptions, Options) (prelude []string) { return nil }
