package rpc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
)

// Entry is an object whose methods are called.
type Entry struct {
	Object *goja.Object

	// Context is set for a module's plain export of handlers. Each takes one
	// argument, and then these.
	Context []goja.Value

	root bool // it has handlers that are only the server's to call
}

func isReserved(name string) bool {
	return slices.Contains([]string{
		"alarm", "connect", "constructor", "dup", "fetch", "scheduled", "webSocketClose", "webSocketError", "webSocketMessage",
	}, name)
}

// serve carries out a call. The stubs among its arguments last until it has returned.
func (a *API) serve(e Entry, c call, done func(outcome)) {
	var result goja.Value
	var lent []*stub
	finish := func(ok bool, value goja.Value) {
		done(a.packOutcome(ok, value))
		disposeAll(lent)
	}
	var forward *reference
	thrown := a.Try(func() {
		if e.root && len(c.path) > 0 && isReserved(c.path[0]) {
			panic(a.NewTypeError("'%s' is a reserved method and cannot be called over RPC.", c.path[0]))
		}
		member, owner, rest := a.follow(e.Object, c.path)
		if forward = js.As[reference](a.Realm, member); forward != nil && (len(rest) > 0 || !c.get) {
			c.path = rest
			return
		}
		if forward = nil; c.get {
			result = a.read(member, owner)
			return
		}
		if !js.IsFunction(member) {
			panic(a.NewTypeError("%q is not a function.", strings.Join(c.path, ".")))
		}
		var list goja.Value
		list, lent = a.unpack(c.args)
		result = a.Invoke(member, owner, a.arguments(e, list)...)
	})
	switch {
	case thrown != nil:
		c.args.discard()
		finish(false, thrown.Value())
	case forward != nil:
		forward.pipe(c, done)
	default:
		a.Await(result, finish)
	}
}

// read gives a property away without taking anything from its owner.
func (a *API) read(member, owner goja.Value) goja.Value {
	if s := a.stubOf(member); s != nil {
		return a.wrapStub(a.newStub(a.share(s)))
	}
	if js.IsFunction(member) && js.As[reference](a.Realm, member) == nil {
		return a.Function("", func(call js.Call) goja.Value { return a.Invoke(member, owner, call.Arguments...) })
	}
	return member
}

func (a *API) arguments(e Entry, list goja.Value) (args []goja.Value) {
	array := list.ToObject(a.Runtime)
	for item := array.Get("0"); item != nil; item = array.Get(strconv.Itoa(len(args))) {
		args = append(args, item)
	}
	if e.Context != nil && len(args) != 1 {
		panic(a.NewTypeError("a handler that is not a class's method takes exactly one argument by RPC, and was given %d: extend WorkerEntrypoint to take more", len(args)))
	}
	return append(args, e.Context...)
}

// follow returns what a path leads to, and the object that has it. It stops
// early at a stub or its like, which must be asked for the rest.
func (a *API) follow(start goja.Value, path []string) (member, owner goja.Value, rest []string) {
	member, owner = start, goja.Undefined()
	for i, name := range path {
		if js.As[reference](a.Realm, member) != nil {
			return member, owner, path[i:]
		}
		object, ok := member.(*goja.Object)
		if !ok || !a.exposes(object, name) {
			panic(a.NewTypeError("The RPC receiver does not implement the method %q.", name))
		}
		member, owner = a.Member(object, name), object
	}
	return member, owner, nil
}

// exposes decides what a caller may reach. Of a class that is meant for RPC, that
// is what the class declares and never an instance's fields, such as its env.
func (a *API) exposes(object *goja.Object, name string) bool {
	owns := func(o *goja.Object) bool { return slices.Contains(o.GetOwnPropertyNames(), name) }
	switch {
	case a.extends(object) != "":
		if name == "constructor" || owns(object) {
			return false
		}
		for proto := object.Prototype(); proto != nil && proto.Prototype() != nil; proto = proto.Prototype() {
			if owns(proto) {
				return true
			}
		}
		// A Proxy may make its methods up.
		return js.IsProxy(object) && a.NewObject().Get(name) == nil && a.Option(object, name) != nil
	case a.isBinding(object):
		return a.NewObject().Get(name) == nil
	case js.IsFunction(object):
		return slices.Contains(object.Keys(), name)
	}
	return isPlain(object) && owns(object)
}

// packOutcome falls back on why a value cannot be sent, and then on saying just that.
func (a *API) packOutcome(ok bool, value goja.Value) outcome {
	p, thrown := a.pack(value, true)
	if thrown != nil && ok {
		ok, value = false, thrown
		p, thrown = a.pack(value, true)
	}
	if thrown != nil {
		text, _, _ := strings.Cut(a.Describe(value), "\n    at ")
		p, _ = a.pack(a.NewError("Error", "%s", loop.Clip(text)), true)
	}
	return outcome{threw: !ok, parcel: p, value: value}
}
