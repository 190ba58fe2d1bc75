package limits

// The modules of a script.
const (
	UploadBytes   = 32 << 20 // of all parts, source maps included
	UploadModules = 1000
	SourceBytes   = 2 << 20 // of those that a version keeps for editing, as JSON

	// AttachedBytes bounds Wasm and data modules together. They count towards
	// CodeBytes compressed, and towards MemoryBytes as they are.
	AttachedBytes = 24 << 20
)

// WebAssembly.
const (
	WasmMemoryBytes  = MemoryBytes - 16<<20 // of one memory; the rest is left for JavaScript
	WasmTableEntries = 10_000_000           // as in browsers
	WasmLocals       = 50_000               // of one function, as in browsers
	WasmCallDepth    = 1000                 // calls from JavaScript into Wasm, one inside another
)
