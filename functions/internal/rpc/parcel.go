package rpc

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/clone"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/streams"
)

// The properties by which a stand-in gives the position of its part in the parcel.
const (
	stubPart   = "stubAt"
	writerPart = "writerAt"
	bodyPart   = "bodyAt"
)

// parcel is a serialized value, and owns the bodies and shares that it refers to.
type parcel struct {
	data   []byte
	broken error // why data did not arrive
	bodies []loop.Source
	stubs  []*capability
}

// discard lets go of whatever has not been taken from a parcel.
func (p *parcel) discard() {
	bodies, stubs := p.bodies, p.stubs
	p.bodies, p.stubs = nil, nil
	for _, body := range bodies {
		if body != nil {
			body.Cancel()
		}
	}
	for _, c := range stubs {
		if c != nil {
			c.release()
		}
	}
}

// pack serializes a value, or returns why it cannot. The stubs in a result are
// given away, while those in arguments stay their caller's too.
func (a *API) pack(value goja.Value, isResult bool) (p *parcel, thrown goja.Value) {
	p = &parcel{}
	var given []*stub
	failure := a.Try(func() {
		p.data = clone.EncodeWith(a.Realm, value, limits.RPCBytes, func(object *goja.Object) goja.Value {
			if s := a.stubOf(object); s != nil && isResult {
				given = append(given, s)
			}
			return a.standIn(p, object)
		})
		if object, ok := value.(*goja.Object); ok && isResult && a.hasDisposer(object) {
			p.stubs = append(p.stubs, a.disposerOf(object))
		}
		if len(p.bodies)+len(p.stubs) > limits.RPCParts {
			panic(a.NewError("RangeError", "an RPC message may have at most %d streams and stubs", limits.RPCParts))
		}
	})
	if failure != nil {
		p.discard()
		return nil, failure.Value()
	}
	disposeAll(given)
	return p, nil
}

// hasDisposer reports whether a result that travels by value wants to know when its copy is disposed of.
func (a *API) hasDisposer(object *goja.Object) bool {
	disposer := object.GetSymbol(a.dispose)
	return js.IsFunction(disposer) && disposer != a.disposeNone() && isPlain(object) && !a.isTarget(object)
}

// disposerOf returns a capability that gives access to nothing.
func (a *API) disposerOf(object *goja.Object) *capability {
	c := a.near(a.NewObject())
	c.free = func() { a.disposeOf(object) }
	return c
}

// standIn adds an object to a parcel, and returns what is to be serialized in its place.
func (a *API) standIn(p *parcel, object *goja.Object) goja.Value {
	add := func(part string, c *capability) goja.Value {
		p.stubs = append(p.stubs, c)
		head := a.NewObject()
		js.Check(head.Set(part, len(p.stubs)-1))
		return head
	}
	if s := a.stubOf(object); s != nil {
		return add(stubPart, a.share(s))
	}
	if a.isTarget(object) {
		return add(stubPart, a.near(object))
	}
	if writer := streams.TakeWriter(a.Realm, object); writer != nil {
		return add(writerPart, a.lendWriter(writer))
	}
	head, body := a.Flatten(object)
	if head == nil {
		panic(a.Events.Exception("DataCloneError", "Could not serialize object of type %q. This type does not support serialization.", a.typeName(object)))
	}
	if body != nil {
		p.bodies = append(p.bodies, body)
		js.Check(head.Set(bodyPart, len(p.bodies)-1))
	}
	return head
}

func (a *API) typeName(object *goja.Object) string {
	if class, ok := object.Get("constructor").(*goja.Object); ok {
		return a.Member(class, "name").String()
	}
	return "Object"
}

// unpack spends a parcel. It returns the stubs too, for whoever is to dispose of them.
func (a *API) unpack(p *parcel) (value goja.Value, stubs []*stub) {
	thrown := a.Try(func() {
		if p.broken != nil {
			panic(a.NewError("Error", "an RPC message did not arrive: %s", p.broken))
		}
		value = clone.DecodeWith(a.Realm, p.data, func(standIn goja.Value) *goja.Object {
			head := standIn.ToObject(a.Runtime)
			if c := takePart(a, p.stubs, head.Get(stubPart)); c != nil {
				stubs = append(stubs, a.newStub(c))
				return a.wrapStub(stubs[len(stubs)-1])
			}
			if c := takePart(a, p.stubs, head.Get(writerPart)); c != nil {
				return a.borrowWriter(a.newStub(c))
			}
			return a.Revive(head, takePart(a, p.bodies, head.Get(bodyPart)))
		})
	})
	for _, c := range p.stubs {
		if c != nil {
			stubs = append(stubs, a.newStub(c))
		}
	}
	p.stubs = nil
	if p.discard(); thrown != nil {
		disposeAll(stubs)
		panic(thrown.Value())
	}
	return value, stubs
}

// takePart removes the part at a position, if one is given.
func takePart[T comparable](a *API, parts []T, position goja.Value) (part T) {
	if position == nil {
		return part
	}
	i := position.ToInteger()
	if i < 0 || i >= int64(len(parts)) || parts[i] == part {
		panic(a.NewError("Error", "an RPC message refers to a part that it does not have"))
	}
	part, parts[i] = parts[i], part
	return part
}

func disposeAll(stubs []*stub) {
	for _, s := range stubs {
		s.dispose()
	}
}
