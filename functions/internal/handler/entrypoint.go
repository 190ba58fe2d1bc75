package handler

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/rpc"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

const defaultExport = "default"

// Export returns what the module exports under a name, or nil.
func (h *Handlers) Export(name string) goja.Value {
	if h.exports == nil || !slices.Contains(h.exports.Keys(), name) {
		return nil
	}
	return h.exports.Get(name)
}

// asEntrypoint returns value if it has handlers, or is a class whose instances may.
func asEntrypoint(value goja.Value) *goja.Object {
	export, ok := value.(*goja.Object)
	if !ok || hasHandler(export) {
		return export
	}
	// A subclass, as of WorkerEntrypoint, may have its handlers in fields, or only other methods.
	proto, ok := export.Get("prototype").(*goja.Object)
	if isConstructor(export) && (ok && hasHandler(proto) || isConstructor(export.Prototype())) {
		return export
	}
	return nil
}

// hasEntrypoint reports whether the module exports anything for a binding to lead to.
func (h *Handlers) hasEntrypoint() bool {
	return h.exports != nil && slices.ContainsFunc(h.exports.Keys(), func(name string) bool {
		return asEntrypoint(h.exports.Get(name)) != nil
	})
}

// entrypoint returns the export of a name. Only the default may be missing.
func (h *Handlers) entrypoint(name string) *goja.Object {
	if cmp.Or(name, defaultExport) == defaultExport {
		return h.export
	}
	export := asEntrypoint(h.Export(name))
	if export == nil {
		panic(h.scope.NewTypeError("the script exports no entrypoint named %q", name))
	}
	return export
}

// enter readies an export for an event. As on Cloudflare, a class gets an instance for each.
func (h *Handlers) enter(export *goja.Object, e *event, env *goja.Object) rpc.Entry {
	ctx := h.contexts().Wrap(e)
	if hasHandler(export) {
		return rpc.Entry{Object: export, Context: []goja.Value{env, ctx}}
	}
	if h.rpc.IsObjectClass(export) {
		panic(h.scope.NewTypeError("a Durable Object's class is no entrypoint: bind it as a namespace"))
	}
	return rpc.Entry{Object: h.scope.Construct(export, ctx, env)}
}

// Open makes a task a session, in which another script calls a method of an entrypoint.
func (h *Handlers) Open(t *loop.Task, entry wire.Entry, env *goja.Object) {
	h.rpc.Open(t, func() rpc.Entry {
		export := h.entrypoint(entry.Name)
		if export == nil {
			panic(h.scope.NewTypeError("the script has no default entrypoint to call by RPC"))
		}
		return h.enter(export, &event{task: t, entry: entry}, env)
	})
}
