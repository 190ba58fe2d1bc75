package runner

import (
	"fmt"
	"sync"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wasm"
)

// unpack defines WebAssembly, takes the Wasm and data modules out of the code,
// and returns the function by which the program gets them. It is called outside
// any turn: compiling Wasm is the runner's work, not the script's.
func (r *runner) unpack() (func(js.Call) goja.Value, error) {
	program, files, err := bundle.Unpack(r.code)
	if err != nil {
		return nil, err
	}
	r.code = program
	engine := wasm.Install(r.realm)
	values := map[string]func() goja.Value{}
	for _, file := range files {
		if file.Kind != bundle.Wasm {
			values[file.Name] = sync.OnceValue(func() goja.Value { return r.realm.NewBuffer(file.Content) })
			continue
		}
		module, err := engine.Compile(file.Content)
		if err != nil {
			return nil, fmt.Errorf("CompileError: %s: %w", file.Name, err)
		}
		values[file.Name] = sync.OnceValue(func() goja.Value { return engine.Wrap(module) })
	}
	return func(call js.Call) goja.Value {
		value := values[r.realm.Text(call, 0)]
		if value == nil {
			panic(r.realm.NewTypeError("no such module was deployed"))
		}
		return value()
	}, nil
}
