package language

import (
	"math"
	"slices"
	"weak"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// weakRef refers to an object or a symbol without keeping it alive. Two are
// equal if their targets are the same.
type weakRef struct {
	object weak.Pointer[goja.Object]
	symbol weak.Pointer[goja.Symbol]
}

func (a *api) weaken(value goja.Value) weakRef {
	switch target := value.(type) {
	case *goja.Object:
		return weakRef{object: weak.Make(target)}
	case *goja.Symbol:
		if goja.IsUndefined(a.Invoke(a.Builtin("Symbol").Get("keyFor"), nil, target)) {
			return weakRef{symbol: weak.Make(target)}
		}
	}
	panic(a.NewTypeError("only an object or an unregistered symbol can be held weakly"))
}

// target is nil once it has been collected.
func (w weakRef) target() goja.Value {
	if object := w.object.Value(); object != nil {
		return object
	}
	if symbol := w.symbol.Value(); symbol != nil {
		return symbol
	}
	return nil
}

func (a *api) weakRefClass(name string) *js.Class[weakRef] {
	// A target that a script has seen stays until its microtasks end, as the standard asks.
	kept := map[weakRef]goja.Value{}
	keep := func(w weakRef, target goja.Value) {
		if len(kept) == 0 {
			a.WhenIdle(func() { kept = map[weakRef]goja.Value{} })
		}
		kept[w] = target
	}
	c := js.NewClass(a.Realm, name, func(call js.Call) *weakRef {
		w := a.weaken(call.Argument(0))
		keep(w, call.Argument(0))
		return &w
	})
	c.Method("deref", func(w *weakRef, _ js.Call) goja.Value {
		target := w.target()
		if target == nil {
			return goja.Undefined()
		}
		keep(*w, target)
		return target
	})
	return c
}

// registry is a FinalizationRegistry. It looks for collected targets as it
// grows, so the script that makes garbage is the one that pays to clean up.
type registry struct {
	cleanup goja.Value
	cells   map[weakRef][]cell // by token, which may be the zero one
	size    int
	sweepAt int
}

type cell struct {
	weakRef
	held goja.Value
}

const minSweepCells = 64

func (a *api) registryClass(name string) *js.Class[registry] {
	c := js.NewClass(a.Realm, name, func(call js.Call) *registry {
		return &registry{cleanup: a.function(call.Argument(0), "the cleanup callback"), cells: map[weakRef][]cell{}, sweepAt: minSweepCells}
	})
	c.Action("register", func(r *registry, call js.Call) {
		target, held, token := a.weaken(call.Argument(0)), call.Argument(1), weakRef{}
		if held.SameAs(call.Argument(0)) {
			panic(a.NewTypeError("the held value cannot be the target"))
		}
		if given := call.Argument(2); !goja.IsUndefined(given) {
			token = a.weaken(given)
		}
		r.cells[token] = append(r.cells[token], cell{target, held})
		if r.size++; r.size == r.sweepAt {
			r.sweepAt = math.MaxInt // one sweep is enough
			a.WhenIdle(func() { a.sweep(r) })
		}
	})
	c.Method("unregister", func(r *registry, call js.Call) goja.Value {
		token := a.weaken(call.Argument(0))
		count := len(r.cells[token])
		delete(r.cells, token)
		r.size -= count
		return a.ToValue(count > 0)
	})
	return c
}

func (a *api) sweep(r *registry) {
	var due []goja.Value
	for token, cells := range r.cells {
		r.cells[token] = slices.DeleteFunc(cells, func(c cell) bool {
			collected := c.target() == nil
			if collected {
				due = append(due, c.held)
			}
			return collected
		})
		if len(r.cells[token]) == 0 {
			delete(r.cells, token)
		}
	}
	r.size -= len(due)
	r.sweepAt = 2*r.size + minSweepCells
	for _, held := range due {
		if thrown := a.Try(func() { a.Invoke(r.cleanup, nil, held) }); thrown != nil {
			a.report("a FinalizationRegistry", thrown.Value())
		}
	}
}
