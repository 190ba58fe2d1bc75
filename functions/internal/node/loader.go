package node

import (
	"embed"
	"path"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/evanw/esbuild/pkg/api"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

//go:embed lib
var lib embed.FS

const nativeFile = "internal/native"

// loader is the Node.js of one isolate.
type loader struct {
	*js.Realm
	loop    *loop.Loop
	compat  Compat
	members []wire.Member
	files   map[string]*goja.Object // the exports of those that have run

	webTimers func() goja.Value // the global functions, before Node.js's take their place
}

// Install gives a realm as much of Node.js as a script's settings ask for.
func Install(realm *js.Realm, l *loop.Loop, settings *wire.Settings) {
	n := &loader{Realm: realm, loop: l, members: settings.Env, files: map[string]*goja.Object{}}
	n.compat = Choose(settings.CompatibilityDate, settings.CompatibilityFlags)
	n.Lazy(requireHook, func() goja.Value { return n.Function("require", n.require) })
	n.installTimers()
	if !n.compat.globals {
		return
	}
	n.Lazy("global", func() goja.Value { return n.GlobalObject() })
	n.Lazy("process", func() goja.Value { return n.module("process") })
	n.Lazy("Buffer", func() goja.Value { return n.load("internal/buffer").Get("Buffer") })
	n.Lazy("setImmediate", func() goja.Value { return n.load("timers").Get("setImmediate") })
	n.Lazy("clearImmediate", func() goja.Value { return n.load("timers").Get("clearImmediate") })
}

func (n *loader) installTimers() {
	n.webTimers = sync.OnceValue(func() goja.Value {
		timers := n.NewObject()
		for _, name := range [...]string{"setTimeout", "setInterval", "clearTimeout"} {
			js.Check(timers.Set(name, n.Get(name)))
		}
		return timers
	})
	if !n.compat.timers {
		return
	}
	n.webTimers()
	for _, name := range [...]string{"setTimeout", "setInterval"} { // the Web's clearTimeout takes a Timeout as it is
		n.Lazy(name, func() goja.Value { return n.Option(n.module("timers"), name) })
	}
}

func (n *loader) require(call js.Call) goja.Value {
	name := n.Text(call, 0)
	if err := n.compat.check(name); err != nil {
		thrown := n.NewError("Error", "%s", err)
		js.Check(thrown.Set("code", "ERR_UNKNOWN_BUILTIN_MODULE"))
		panic(thrown)
	}
	return n.module(name)
}

func (n *loader) builtinModule(call js.Call) goja.Value {
	name := strings.TrimPrefix(n.Text(call, 0), "node:")
	if n.compat.check(name) != nil {
		return goja.Undefined()
	}
	return n.module(name)
}

// module returns what Node.js calls module.exports.
func (n *loader) module(name string) goja.Value { return n.load(name).Get("default") }

// load returns the exports of a file of lib, named without ".ts". The files
// import each other in no cycle, and never reassign what they export.
func (n *loader) load(file string) *goja.Object {
	if n.files[file] == nil {
		if file == nativeFile {
			n.files[file] = n.natives()
		} else {
			n.files[file] = n.run(file)
		}
	}
	return n.files[file]
}

func (n *loader) run(file string) *goja.Object {
	source, err := lib.ReadFile("lib/" + file + ".ts")
	n.Must(err)
	result := api.Transform(string(source), api.TransformOptions{
		Loader: api.LoaderTS, Format: api.FormatCommonJS, Target: api.ES2022,
		Supported: map[string]bool{"async-generator": false, "for-await": false}, // as for a bundle
	})
	if len(result.Errors) > 0 {
		panic(n.NewTypeError("node:%s: %s", file, result.Errors[0].Text))
	}
	// Spreading turns esbuild's getters into plain properties, which are quicker to call.
	body, err := n.Runtime.RunScript("node:"+file, `(function (module, require) {"use strict";`+string(result.Code)+"return {...module.exports} })")
	js.Check(err)
	require := n.ToValue(func(call js.Call) goja.Value { return n.load(path.Join(path.Dir(file), n.Text(call, 0))) })
	return n.Invoke(body, nil, n.NewObject(), require).ToObject(n.Runtime)
}
