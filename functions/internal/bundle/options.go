package bundle

// Options adjust a build as a project's config asks. Paths in them are absolute.
type Options struct {
	CompatibilityDate  string
	CompatibilityFlags []string

	Rules                   []Rule            // come before wrangler's default ones
	Define                  map[string]string // expressions that replace global names
	Alias                   map[string]string // modules that replace packages
	TSConfig                string
	JSXFactory, JSXFragment string

	// Globals are the files that a service worker finds in global variables,
	// by name: a config's wasm_modules, text_blobs and data_blobs.
	Globals map[string]Global
}

// Kind is what importing a module gives. The names are those of wrangler's rules.
type Kind string

// The kinds of module.
const (
	ESModule Kind = "ESModule"
	CommonJS Kind = "CommonJS"
	Text     Kind = "Text"         // a string
	Data     Kind = "Data"         // an ArrayBuffer
	Wasm     Kind = "CompiledWasm" // a WebAssembly.Module
)

// Rule gives a kind to the imports that match one of its globs. It has the JSON form of wrangler's.
type Rule struct {
	Type        Kind     `json:"type"`
	Globs       []string `json:"globs"`
	Fallthrough bool     `json:"fallthrough"` // later rules of the same type still apply
}

// Global is a file, or a part of an upload, and how to read it.
type Global struct {
	Kind Kind   `json:"kind"`
	Path string `json:"path"`
}
