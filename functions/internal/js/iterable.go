package js

// Iterable makes the class's instances iterators, with the language's helpers,
// and returns it. It needs a next method.
func (c *Class[T]) Iterable() *Class[T] {
	Check(c.proto.SetPrototype(c.realm.iterator))
	return c
}
