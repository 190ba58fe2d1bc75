package rpc

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Open makes a task a session, in which another script calls an entrypoint.
// entry is called for the call, and may throw.
func (a *API) Open(t *loop.Task, entry func() Entry) {
	t.Finish()
	a.export(t, &capability{shares: 1, callee: func(c call, done func(outcome)) {
		var e Entry
		thrown := a.Try(func() {
			if e = entry(); e.Context == nil && a.extends(e.Object) != entrypointClass {
				panic(a.NewTypeError("The entrypoint does not support RPC, because its class was not declared with `extends WorkerEntrypoint`."))
			}
		})
		if e.root = true; thrown != nil {
			c.refuse(thrown.Value(), done)
		} else {
			a.serve(e, c, done)
		}
	}})
}

// Serve answers a visit that calls a method of a Durable Object.
func (a *API) Serve(t *loop.Task, object *goja.Object, f wire.Frame) {
	a.visit(t, f, func(uint32) callee {
		return func(c call, done func(outcome)) {
			if a.extends(object) != objectClass {
				c.refuse(a.NewTypeError("The receiving Durable Object does not support RPC, because its class was not declared with `extends DurableObject`."), done)
			} else {
				a.serve(Entry{Object: object, root: true}, c, done)
			}
		}
	})
}

func (a *API) visitExport(t *loop.Task, f wire.Frame) {
	a.visit(t, f, func(id uint32) callee {
		e := ledgerOf(t).exports[id]
		if e == nil {
			return func(c call, done func(outcome)) { c.refuse(a.NewError("Error", disposedStub), done) }
		}
		held := e.capability.share() // while the arguments arrive
		return func(c call, done func(outcome)) {
			held.invoke(c, done)
			held.release()
		}
	})
}

// sectionOf lets a callback in while the critical section that gave it out waits for it.
func sectionOf(t *loop.Task, f wire.Frame) *loop.Section {
	var m wire.Invocation
	if t.Section() != nil && wire.Decode(f.Payload, &m) == nil {
		if e := ledgerOf(t).exports[m.Export]; e != nil {
			return e.section
		}
	}
	return nil
}

func (a *API) visit(t *loop.Task, f wire.Frame, find func(export uint32) callee) {
	v := t.Visit(f.ID)
	var m wire.Invocation
	if err := wire.Decode(f.Payload, &m); err != nil {
		v.Answer(wire.Refuse, &wire.Fault{Message: err.Error()})
		return
	}
	to, receipt := find(m.Export), takeReceipt(t, &m.Args)
	a.receive(t, &m.Args, func(args *parcel) {
		if receipt != nil {
			defer receipt.Cancel()
		}
		to(call{path: m.Path, get: m.Get, args: args}, func(o outcome) { a.answer(t, v, o) })
	})
}

// answer logs what was thrown here, since its stack does not go with it.
func (a *API) answer(t *loop.Task, v *loop.Visit, o outcome) {
	if o.parcel == nil {
		o = a.packOutcome(!o.threw, o.value)
	}
	if o.threw && o.value != nil {
		a.loop.Report("an RPC call", o.value)
	}
	m := &wire.Result{Threw: o.threw}
	if err := a.send(t, o.parcel, &m.Value); err != nil {
		o.parcel.discard()
		v.Answer(wire.Refuse, &wire.Fault{Name: "TypeError", Message: err.Error(), Remote: true})
		return
	}
	v.Answer(wire.Answer, m)
}
