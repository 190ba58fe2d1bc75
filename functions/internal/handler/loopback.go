package handler

import "github.com/dop251/goja"

// Loopback makes the binding by which a script calls one of its own exports, or
// returns nil for an export that cannot be called.
type Loopback func(export string, isEntrypoint bool) goja.Value

// Loopbacks returns ctx.exports. It is empty until the module has run to its end.
func (h *Handlers) Loopbacks() *goja.Object {
	if h.loopbacks == nil {
		h.loopbacks = h.scope.NewObject()
		h.fillLoopbacks()
	}
	return h.loopbacks
}

func (h *Handlers) fillLoopbacks() {
	if h.loopbacks == nil || h.exports == nil {
		return
	}
	for _, name := range h.exports.Keys() {
		if binding := h.loopback(name, asEntrypoint(h.exports.Get(name)) != nil); binding != nil {
			h.scope.Put(h.loopbacks, name, binding)
		}
	}
}
