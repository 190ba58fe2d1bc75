package js

import "github.com/dop251/goja"

// Class is a JavaScript class whose instances each hide a *T. Instances are
// ordinary objects, so scripts can extend the class and add their own fields.
type Class[T any] struct {
	Constructor *goja.Object

	realm *Realm
	proto *goja.Object
}

// NewClass makes a class. If construct is nil, scripts cannot make instances.
func NewClass[T any](r *Realm, name string, construct func(Call) *T) *Class[T] {
	c := &Class[T]{realm: r, proto: r.NewObject()}
	c.Constructor = r.constructor(name, c.proto, func(call goja.ConstructorCall) {
		if construct == nil {
			panic(r.NewTypeError("Illegal constructor"))
		}
		r.NeedNew(call, name)
		c.attach(call.This, construct(Call{This: call.This, Arguments: call.Arguments}))
	})
	r.Tag(c.proto, name)
	return c
}

// NeedNew throws if a constructor was called as a function. goja gives a plain new
// no NewTarget either, but only a call puts the constructor's own frame on the stack.
func (r *Realm) NeedNew(call goja.ConstructorCall, name string) {
	if call.NewTarget != nil {
		return
	}
	if frames := r.Runtime.CaptureCallStack(1, r.frames[:0]); len(frames) == 0 || frames[0].SrcName() == "<native>" {
		panic(r.NewTypeError("Failed to construct '%s': Please use the 'new' operator", name))
	}
}

func (r *Realm) constructor(name string, proto *goja.Object, construct func(goja.ConstructorCall)) *goja.Object {
	f := r.ToValue(func(call goja.ConstructorCall) *goja.Object {
		construct(call)
		return call.This
	}).ToObject(r.Runtime)
	r.name(f, name)
	Check(f.Set("prototype", proto))
	Check(proto.DefineDataProperty("constructor", f, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	return f
}

func (c *Class[T]) attach(object *goja.Object, state *T) {
	Check(object.DefineDataPropertySymbol(c.realm.state, c.realm.box(state), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
}

// Wrap makes an instance without running the constructor.
func (c *Class[T]) Wrap(state *T) *goja.Object {
	object := c.realm.Runtime.CreateObject(c.proto)
	c.attach(object, state)
	return object
}

// As returns the state of an instance of T's class, or nil for any other value.
func As[T any](r *Realm, value goja.Value) *T {
	object, ok := value.(*goja.Object)
	if !ok {
		return nil
	}
	state, _ := unbox(object.GetSymbol(r.state)).(*T)
	return state
}

// IsNative reports whether object is an instance of any Class.
func (r *Realm) IsNative(object *goja.Object) bool { return unbox(object.GetSymbol(r.state)) != nil }

func (c *Class[T]) bind(name string, fn func(*T, Call) goja.Value) *goja.Object {
	return c.realm.Function(name, func(call Call) goja.Value {
		this := As[T](c.realm, call.This)
		if this == nil {
			panic(c.realm.NewTypeError("Illegal invocation: %s was called on the wrong kind of object", name))
		}
		return fn(this, call)
	})
}

// Method defines a method that returns a value.
func (c *Class[T]) Method(name string, fn func(*T, Call) goja.Value) {
	Check(c.proto.DefineDataProperty(name, c.bind(name, fn), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
}

// Action defines a method that returns undefined.
func (c *Class[T]) Action(name string, fn func(*T, Call)) {
	c.Method(name, func(this *T, call Call) goja.Value {
		fn(this, call)
		return goja.Undefined()
	})
}

// Alias makes a well-known symbol another name for a method.
func (c *Class[T]) Alias(symbol *goja.Symbol, method string) {
	Check(c.proto.DefineDataPropertySymbol(symbol, c.proto.Get(method), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// Getter defines a read-only property. get returns a goja.Value, a string, a
// number, a bool, or nil for null: anything else would be exposed by reflection.
func (c *Class[T]) Getter(name string, get func(*T) any) { c.Property(name, get, nil) }

// Property defines a property that scripts may also set.
func (c *Class[T]) Property(name string, get func(*T) any, set func(*T, goja.Value)) {
	getter := c.bind(name, func(this *T, _ Call) goja.Value { return c.realm.ToValue(get(this)) })
	var setter goja.Value
	if set != nil {
		setter = c.bind(name, func(this *T, call Call) goja.Value {
			set(this, call.Argument(0))
			return goja.Undefined()
		})
	}
	Check(c.proto.DefineAccessorProperty(name, getter, setter, goja.FLAG_TRUE, goja.FLAG_TRUE))
}

// Static defines a function on the constructor.
func (c *Class[T]) Static(name string, fn func(Call) goja.Value) {
	Check(c.Constructor.Set(name, c.realm.Function(name, fn)))
}

// Symbol defines a method under a well-known symbol.
func (c *Class[T]) Symbol(symbol *goja.Symbol, fn func(Call) goja.Value) {
	Check(c.proto.DefineDataPropertySymbol(symbol, c.realm.Function("", fn), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// Extend makes c a subclass of parent, and returns it.
func (c *Class[T]) Extend(parent *Class[T]) *Class[T] {
	Check(c.proto.SetPrototype(parent.proto))
	Check(c.Constructor.SetPrototype(parent.Constructor))
	return c
}

// Hidden returns the function that builds a class once.
func Hidden[T any](name string, build func(name string) *Class[T]) func() *Class[T] {
	var built *Class[T]
	return func() *Class[T] {
		if built == nil {
			built = build(name)
		}
		return built
	}
}

// Global is Hidden for a class that scripts can name.
func Global[T any](r *Realm, name string, build func(name string) *Class[T]) func() *Class[T] {
	get := Hidden(name, build)
	r.Lazy(name, func() goja.Value { return get().Constructor })
	return get
}
