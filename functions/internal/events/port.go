package events

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// Cloner is structuredClone. transfer may be nil.
type Cloner func(value, transfer goja.Value) goja.Value

// port is one end of a MessageChannel. As on Cloudflare, it starts when it gets
// a listener, and delivers in microtasks, so it needs no request to work for.
type port struct {
	target  target
	object  *goja.Object
	peer    *port        // nil once closed
	backlog []goja.Value // sent to it before it started
	started bool
}

type channel struct{ one, two *port }

// InstallChannels defines MessageChannel and MessagePort.
func (a *API) InstallChannels(clone Cloner) {
	ports := js.Global(a.realm, "MessagePort", func(name string) *js.Class[target] { return a.portClass(name, clone) })
	js.Global(a.realm, "MessageChannel", func(name string) *js.Class[channel] {
		c := js.NewClass(a.realm, name, func(js.Call) *channel {
			one, two := a.newPort(ports()), a.newPort(ports())
			one.peer, two.peer = two, one
			return &channel{one, two}
		})
		c.Getter("port1", func(ch *channel) any { return ch.one.object })
		c.Getter("port2", func(ch *channel) any { return ch.two.object })
		return c
	})
}

func (a *API) newPort(class *js.Class[target]) *port {
	p := &port{}
	p.object, p.target.port = class.Wrap(&p.target), p
	p.target.changed = func() {
		if p.target.hears("message") {
			a.start(p)
		}
	}
	return p
}

func (a *API) portClass(name string, clone Cloner) *js.Class[target] {
	r := a.realm
	c := js.NewClass[target](r, name, nil).Extend(a.targets())
	a.defineHandler(c, "message")
	action := func(method string, fn func(*port, js.Call)) {
		c.Action(method, func(t *target, call js.Call) {
			if t.port == nil {
				panic(r.NewTypeError("a MessagePort was expected"))
			}
			fn(t.port, call)
		})
	}
	action("start", func(p *port, _ js.Call) { a.start(p) })
	action("postMessage", func(p *port, call js.Call) {
		transfer := call.Argument(1)
		if list, ok := transfer.(*goja.Object); !ok || js.IsNullish(list.GetSymbol(goja.SymIterator)) {
			transfer = r.Option(transfer, "transfer")
		}
		if data := clone(call.Argument(0), transfer); p.peer != nil {
			a.deliver(p.peer, data)
		}
	})
	action("close", func(p *port, _ js.Call) {
		if peer := p.peer; peer != nil {
			p.peer, peer.peer = nil, nil
			a.fire(&peer.target, peer.object, a.events, &event{kind: "close"})
			a.fire(&p.target, p.object, a.events, &event{kind: "close"})
		}
	})
	return c
}

func (a *API) start(p *port) {
	backlog := p.backlog
	p.backlog, p.started = nil, true
	for _, data := range backlog {
		a.deliver(p, data)
	}
}

func (a *API) deliver(p *port, data goja.Value) {
	if !p.started {
		p.backlog = append(p.backlog, data)
		return
	}
	a.realm.Later(func() {
		details := map[string]goja.Value{"data": data, "source": p.object, "ports": a.realm.NewArray()}
		a.fire(&p.target, p.object, a.messageEvents, &event{kind: "message", details: details})
	})
}
