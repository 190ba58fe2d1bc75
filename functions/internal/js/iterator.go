package js

import "github.com/dop251/goja"

// Iterable makes the class's instances iterators, with the language's helpers,
// and returns it. It needs a next method.
func (c *Class[T]) Iterable() *Class[T] {
	Check(c.proto.SetPrototype(c.realm.iterator))
	return c
}

// IsIterator reports whether object is a generator or a built-in iterator.
func (r *Realm) IsIterator(object *goja.Object) bool {
	for range 4 { // enough for a generator, and an end to a Proxy's endless chain
		if object = object.Prototype(); object == nil || object == r.iterator {
			break
		}
	}
	return object == r.iterator
}

// IteratorResult makes what an iterator's next gives.
func (r *Realm) IteratorResult(value goja.Value, done bool) goja.Value {
	result := r.NewObject()
	r.Put(result, "value", value)
	r.Put(result, "done", done)
	return result
}
