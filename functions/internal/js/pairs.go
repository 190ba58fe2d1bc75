package js

import (
	"sync"

	"github.com/dop251/goja"
)

// EachPair calls fn for each entry of an iterable of pairs or of a plain object.
func (r *Realm) EachPair(init *goja.Object, fn func(name, value string)) {
	if IsNullish(init.GetSymbol(goja.SymIterator)) {
		for _, name := range init.Keys() {
			if value := init.Get(name); value != nil {
				fn(name, r.text(value))
			}
		}
		return
	}
	r.ForOf(init, func(entry goja.Value) bool {
		var pair []string
		if _, ok := entry.(*goja.Object); ok {
			r.ForOf(entry, func(item goja.Value) bool {
				pair = append(pair, r.text(item))
				return len(pair) <= 2
			})
		}
		if len(pair) != 2 {
			panic(r.NewTypeError("each entry must be a pair of a name and a value"))
		}
		fn(pair[0], pair[1])
		return true
	})
}

type iterator struct{ next func() (goja.Value, bool) }

// PairAt returns a list's pair at an index. A value is a string or a goja.Value.
type PairAt = func(i int) (name string, value any, ok bool)

// Pairs makes the class iterable as Web IDL does for pairs. begin is called as
// an iteration starts, and so decides whether that sees later changes.
func (c *Class[T]) Pairs(iteratorName string, begin func(this *T) PairAt) {
	r := c.realm
	iterators := sync.OnceValue(func() *Class[iterator] { return newIteratorClass(r, iteratorName) })
	view := func(method string, item func(name string, value any) goja.Value) {
		c.Method(method, func(this *T, _ Call) goja.Value {
			i, at := 0, begin(this)
			return iterators().Wrap(&iterator{next: func() (goja.Value, bool) {
				name, value, ok := at(i)
				if !ok {
					return goja.Undefined(), false
				}
				i++
				return item(name, value), true
			}})
		})
	}
	view("entries", func(name string, value any) goja.Value { return r.NewArray(name, value) })
	view("keys", func(name string, _ any) goja.Value { return r.ToValue(name) })
	view("values", func(_ string, value any) goja.Value { return r.ToValue(value) })
	c.Alias(goja.SymIterator, "entries")
	c.Action("forEach", func(this *T, call Call) {
		for i, at := 0, begin(this); ; i++ {
			name, value, ok := at(i)
			if !ok {
				return
			}
			r.Invoke(call.Argument(0), call.Argument(1), r.ToValue(value), r.ToValue(name), call.This)
		}
	})
}

func newIteratorClass(r *Realm, name string) *Class[iterator] {
	c := NewClass[iterator](r, name, nil).Iterable()
	c.Method("next", func(it *iterator, _ Call) goja.Value {
		value, more := it.next()
		return r.IteratorResult(value, !more)
	})
	return c
}
