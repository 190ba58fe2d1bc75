package wasm

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero/api"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
)

type instance struct {
	exports *goja.Object
	things  map[thing]goja.Value // so that one thing is one object, however often it is exported
	holders []*holder
}

type thing struct {
	kind  binary.Kind
	index uint32
}

// export is where a table, memory or global can be reached.
type export struct {
	module api.Module
	name   string
	binary.Type
}

// alias returns a module from which another can import e.
func (a *API) alias(e export) api.Module {
	return a.engine().helper(binary.Alias(e.name, e.Type), &links{imports: []api.Module{e.module}})
}

func (a *API) instanceClass() *js.Class[instance] {
	c := js.NewClass(a.Realm, "Instance", a.newInstance)
	c.Getter("exports", func(in *instance) any { return in.exports })
	return c
}

func (a *API) instantiate(call js.Call) goja.Value {
	if _, ok := a.Bytes(call.Argument(0)); ok {
		panic(a.fromBytes())
	}
	return a.instances.Wrap(a.newInstance(call))
}

func (a *API) newInstance(call js.Call) *instance {
	m := a.module(call)
	in := &instance{exports: a.Runtime.CreateObject(nil), things: map[thing]goja.Value{}}
	l := &links{memory: new(memory), keep: in}

	a.enter()
	defer a.leave()
	var counts [binary.Global + 1]uint32
	for _, i := range m.outline.Imports {
		value := a.lookUp(call.Argument(1), i)
		provider, reusable := a.provide(i, value)
		if l.imports = append(l.imports, provider); reusable {
			in.things[thing{i.Kind, counts[i.Kind]}] = value
		}
		counts[i.Kind]++
	}
	module, err := a.engine().instantiate(m.code, l)
	if err != nil {
		panic(a.explain(m, err))
	}
	a.funcrefs.pinIfShared(m.outline, module)

	for _, e := range m.outline.Holders {
		in.holders = append(in.holders, a.hold(export{module, e.Name, e.Type}))
	}
	for _, e := range m.outline.Exports {
		key := thing{e.Kind, e.Index}
		if in.things[key] == nil {
			in.things[key] = a.expose(module, e, l.memory)
		}
		js.Check(in.exports.Set(e.Name, in.things[key]))
	}
	a.Invoke(a.Option(a.Get("Object"), "freeze"), nil, in.exports)
	return in
}

func (a *API) lookUp(imports goja.Value, i binary.Import) goja.Value {
	group, ok := a.Option(imports, i.Module).(*goja.Object)
	if !ok {
		panic(a.NewTypeError("import %q %q: the imports have no object %[1]q", i.Module, i.Name))
	}
	return a.Member(group, i.Name)
}

// provide returns a module that offers value, and whether value is also the
// right thing to give back if the import is exported.
func (a *API) provide(i binary.Import, value goja.Value) (provider api.Module, reusable bool) {
	want := "a WebAssembly." + strings.ToUpper(i.Kind.String()[:1]) + i.Kind.String()[1:]
	switch i.Kind {
	case binary.Function:
		f := a.asFunction(value)
		if callable, ok := goja.AssertFunction(value); ok && (f == nil || f.sig == i.Signature) {
			return a.relay(callable, i.Signature), f != nil
		}
		want = "a function of the right type"
	case binary.Table:
		if t := js.As[table](a.Realm, value); t != nil {
			return t.helper, true
		}
	case binary.Memory:
		if m := js.As[memory](a.Realm, value); m != nil {
			return a.alias(m.export), true
		}
	case binary.Global:
		if g := js.As[global](a.Realm, value); g != nil {
			return a.alias(g.export), true
		}
		if !i.Mutable && fitsConstant(i.Value, value) {
			return a.newGlobal(i.Type, value).module, false
		}
	}
	panic(a.failure(linkError, "import %q %q must be %s", i.Module, i.Name, want))
}

// explain turns the reason why there is no instance into what to throw.
func (a *API) explain(m *Module, err error) any {
	if !strings.HasPrefix(err.Error(), "import ") {
		return a.trap(err) // in a data segment or the start function
	}
	text := err.Error()
	for index, i := range m.outline.Imports {
		text = strings.Replace(text, fmt.Sprintf("[%d.%s]", index, binary.Field), fmt.Sprintf(" %q %q", i.Module, i.Name), 1)
	}
	return a.failure(linkError, "%s", text)
}

func (a *API) expose(module api.Module, e binary.Export, own *memory) goja.Value {
	at := export{module, e.Name, e.Type}
	switch e.Kind {
	case binary.Table:
		return a.tables.Wrap(a.openTable(at))
	case binary.Memory:
		own.export = at // an imported memory already has its object
		return a.memories.Wrap(own)
	case binary.Global:
		return a.globals.Wrap(&global{export: at})
	}
	return a.wrap(strconv.Itoa(int(e.Index)), &function{sig: e.Signature, module: module, name: e.Name})
}
