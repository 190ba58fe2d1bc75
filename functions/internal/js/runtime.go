package js

import "github.com/dop251/goja"

// These are the methods of Runtime that most APIs use. Embedding it would give every
// type that embeds a Realm some 1,500 wrappers, which take minutes to compile.

// NewTypeError makes a TypeError from a format and its arguments.
func (r *Realm) NewTypeError(args ...any) *goja.Object { return r.Runtime.NewTypeError(args...) }

// ToValue converts a Go value.
func (r *Realm) ToValue(value any) goja.Value { return r.Runtime.ToValue(value) }

// NewObject makes a plain object.
func (r *Realm) NewObject() *goja.Object { return r.Runtime.NewObject() }

// NewArray makes an array of the items.
func (r *Realm) NewArray(items ...any) *goja.Object { return r.Runtime.NewArray(items...) }

// NewArrayBuffer makes a buffer that shares data.
func (r *Realm) NewArrayBuffer(data []byte) goja.ArrayBuffer { return r.Runtime.NewArrayBuffer(data) }

// Try calls fn, and returns what it threw.
func (r *Realm) Try(fn func()) *goja.Exception { return r.Runtime.Try(fn) }

// ForOf calls step for each item until it returns false.
func (r *Realm) ForOf(iterable goja.Value, step func(goja.Value) bool) {
	r.Runtime.ForOf(iterable, step)
}

// Get returns a global, or nil.
func (r *Realm) Get(name string) goja.Value { return r.Runtime.Get(name) }

// GlobalObject returns globalThis.
func (r *Realm) GlobalObject() *goja.Object { return r.Runtime.GlobalObject() }
