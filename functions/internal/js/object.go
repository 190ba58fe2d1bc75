package js

import "github.com/dop251/goja"

// Function makes a native function.
func (r *Realm) Function(name string, fn func(Call) goja.Value) *goja.Object {
	f := r.ToValue(fn).ToObject(r.Runtime)
	r.name(f, name)
	return f
}

func (r *Realm) name(f *goja.Object, name string) {
	Check(f.DefineDataProperty("name", r.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// Hide defines a property that is not enumerable, as those of built-ins are.
func (r *Realm) Hide(object *goja.Object, name string, value any) {
	Check(object.DefineDataProperty(name, r.ToValue(value), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// Put defines an ordinary property, even one named __proto__.
func (r *Realm) Put(object *goja.Object, name string, value any) {
	Check(object.DefineDataProperty(name, r.ToValue(value), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
}

// Tag gives an object the name that Object.prototype.toString shows.
func (r *Realm) Tag(object *goja.Object, name string) {
	Check(object.DefineDataPropertySymbol(goja.SymToStringTag, r.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// Lazy defines a global that is built when a script first uses it.
func (r *Realm) Lazy(name string, build func() goja.Value) {
	global := r.GlobalObject()
	settle := func(value goja.Value) goja.Value {
		// This fails only if the script froze globalThis, and then the accessor serves.
		_ = global.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
		return value
	}
	get := r.ToValue(func(Call) goja.Value { return settle(build()) })
	set := r.ToValue(func(call Call) goja.Value { return settle(call.Argument(0)) })
	Check(global.DefineAccessorProperty(name, get, set, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// Builtin returns a global that is an object, such as a class.
func (r *Realm) Builtin(name string) *goja.Object { return r.Get(name).ToObject(r.Runtime) }

// Prototype returns what a class's instances inherit from.
func (r *Realm) Prototype(class *goja.Object) *goja.Object {
	return class.Get("prototype").ToObject(r.Runtime)
}

// Subclass extends a class whose instances only that class can make, such as
// Error. construct returns one, with the prototype that it should have.
func (r *Realm) Subclass(name string, parent *goja.Object, construct func(goja.ConstructorCall) *goja.Object) *goja.Object {
	class := r.ToValue(construct).ToObject(r.Runtime)
	r.name(class, name)
	Check(class.SetPrototype(parent))
	Check(r.Prototype(class).SetPrototype(r.Prototype(parent)))
	return class
}
