package wasm

import (
	"context"
	"crypto/rand"
	"runtime"
	"strconv"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

const (
	pageBytes = 64 << 10
	features  = api.CoreFeaturesV2 | experimental.CoreFeaturesTailCall | experimental.CoreFeaturesExtendedConst
)

// engine compiles in one wazero runtime, and gives each instance another.
//
// A runtime holds its instances until they are closed, and JavaScript never
// says when it is done with one. So an instance's runtime is forgotten at once,
// and the garbage collector frees the instance like any other object. All
// runtimes share the machine code, and the first one numbers all function types.
type engine struct {
	wazero.Runtime
	config  wazero.RuntimeConfig
	helpers map[string]wazero.CompiledModule // by their bytes
}

func newEngine() *engine {
	// Left to choose, each runtime tries a mapping, and near the memory limit falls
	// back to an interpreter that does not have the code.
	config := wazero.NewRuntimeConfigInterpreter()
	if runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64" {
		config = wazero.NewRuntimeConfigCompiler()
	}
	config = configure(config).WithCompilationCache(wazero.NewCompilationCache())
	return &engine{
		Runtime: wazero.NewRuntimeWithConfig(context.Background(), config),
		config:  config,
		helpers: map[string]wazero.CompiledModule{},
	}
}

func configure(config wazero.RuntimeConfig) wazero.RuntimeConfig {
	return config.WithCoreFeatures(features).WithMemoryLimitPages(limits.WasmMemoryBytes / pageBytes).WithDebugInfoEnabled(false)
}

// links are what an instance is made with.
type links struct {
	name    string
	imports []api.Module // by index: see binary.Field
	memory  *memory      // holds the module's own memory, if it has one
	keep    any          // lives as long as the instance
}

// CloseNotify is never called. As a notifier, links are reachable from wazero's instance.
func (*links) CloseNotify(context.Context, uint32) {}

func (e *engine) instantiate(code wazero.CompiledModule, l *links) (api.Module, error) {
	ctx := experimental.WithCloseNotifier(context.Background(), l)
	ctx = experimental.WithImportResolver(ctx, func(name string) api.Module {
		index, _ := strconv.Atoi(name) // package binary wrote it
		return l.imports[index]
	})
	if l.memory != nil {
		ctx = experimental.WithMemoryAllocator(ctx, l.memory)
	}
	// Nothing reads the random source, but the default one is slow to seed.
	config := wazero.NewModuleConfig().WithName(l.name).WithStartFunctions().WithRandSource(rand.Reader)
	return wazero.NewRuntimeWithConfig(ctx, e.config).InstantiateModule(ctx, code, config)
}

// helper instantiates one of package binary's modules, compiling it only once.
func (e *engine) helper(code []byte, l *links) api.Module {
	if e.helpers[string(code)] == nil {
		e.helpers[string(code)] = must(e.CompileModule(context.Background(), code))
	}
	return must(e.instantiate(e.helpers[string(code)], l))
}

// single is helper for a module that has no functions, and endless variants.
func (e *engine) single(code []byte, l *links) api.Module {
	compiled := must(e.CompileModule(context.Background(), code))
	defer func() { js.Check(compiled.Close(context.Background())) }()
	return must(e.instantiate(compiled, l))
}

// must is for steps that no script can make fail.
func must[T any](value T, err error) T {
	js.Check(err)
	return value
}
