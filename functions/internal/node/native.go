package node

import (
	"encoding/json"
	"reflect"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/sockets"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// natives are the functions that lib/internal/native.d.ts declares. Scripts
// cannot name them, but can bend the built-ins that lib relies on, so each
// still checks what it must to be safe.
func (n *loader) natives() *goja.Object {
	exports, network := n.NewObject(), sockets.NewNatives(n.Realm, n.loop)
	for name, fn := range map[string]func(js.Call) goja.Value{
		"load":          func(call js.Call) goja.Value { return n.load(n.Text(call, 0)) },
		"builtinModule": n.builtinModule,
		"webTimers":     func(js.Call) goja.Value { return n.webTimers() },
		"variables":     n.variables,
		"getContext":    n.getContext,
		"setContext":    n.setContext,
		"classOf":       n.classOf,
		"promiseState":  n.promiseState,
		"encode":        n.encode,
		"decode":        n.decode,
		"byteLength":    n.byteLength,
		"write":         n.write,
		"isEncoded":     n.isEncoded,
		"compare":       n.compare,
		"search":        n.search,
		"swap":          n.swap,
		"hashNames":     n.hashNames,
		"newHasher":     n.newHasher(),
		"pbkdf2":        n.pbkdf2,
		"hkdf":          n.hkdf,
		"fillRandom":    n.fillRandom,
		"secretsEqual":  n.secretsEqual,
		"dial":          network.Dial,
		"resolve":       network.Resolve,
	} {
		js.Check(exports.Set(name, fn))
	}
	return exports
}

// bytes returns the memory behind an argument. Read the other arguments first:
// converting one may run code that detaches it.
func (n *loader) bytes(call js.Call, i int) []byte {
	data, ok := n.Bytes(call.Argument(i))
	if !ok {
		panic(n.NewTypeError("a Buffer, a typed array or an ArrayBuffer was expected"))
	}
	return data
}

// variables returns the pairs of process.env. A value that is not a string is
// there as JSON, as on Cloudflare.
func (n *loader) variables(js.Call) goja.Value {
	var pairs []any
	for _, m := range n.members {
		if m.Kind != wire.Variable || !n.compat.env {
			continue
		}
		var value any
		n.Must(json.Unmarshal(m.JSON, &value))
		text, ok := value.(string)
		if !ok {
			text = string(m.JSON)
		}
		pairs = append(pairs, n.NewStrings(m.Name, text))
	}
	return n.NewArray(pairs...)
}

func (n *loader) getContext(js.Call) goja.Value {
	if context, ok := n.loop.Context().(goja.Value); ok {
		return context
	}
	return goja.Undefined()
}

func (n *loader) setContext(call js.Call) goja.Value {
	if context := call.Argument(0); js.IsNullish(context) {
		n.loop.SetContext(nil)
	} else {
		n.loop.SetContext(context)
	}
	return goja.Undefined()
}

// classOf names what a value really is, whatever its prototype says.
func (n *loader) classOf(call js.Call) goja.Value {
	object, ok := call.Argument(0).(*goja.Object)
	if !ok {
		return n.ToValue("")
	}
	switch object.ExportType() {
	case reflect.TypeFor[goja.Proxy]():
		return n.ToValue("Proxy")
	case reflect.TypeFor[*goja.Promise]():
		return n.ToValue("Promise")
	case reflect.TypeFor[goja.ArrayBuffer]():
		return n.ToValue("ArrayBuffer")
	}
	return n.ToValue(object.ClassName())
}

func (n *loader) promiseState(call js.Call) goja.Value {
	if call.Argument(0).ExportType() != reflect.TypeFor[*goja.Promise]() {
		panic(n.NewTypeError("a promise was expected"))
	}
	switch promise := call.Argument(0).Export().(*goja.Promise); promise.State() {
	case goja.PromiseStateFulfilled:
		return n.NewArray("fulfilled", promise.Result())
	case goja.PromiseStateRejected:
		return n.NewArray("rejected", promise.Result())
	default:
		return n.NewArray("pending")
	}
}
