package sockets

import (
	"bytes"
	"errors"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Natives are the functions beneath node:net, node:tls and node:dns, whose
// streams and events are written in TypeScript.
type Natives struct {
	network
	conns func() *js.Class[conn]
}

// NewNatives returns those of an isolate.
func NewNatives(realm *js.Realm, l *loop.Loop) *Natives {
	n := &Natives{network: network{realm, l}}
	n.conns = js.Hidden("Connection", n.connClass)
	return n
}

// Dial takes a host and a port, and returns a Connection.
func (n *Natives) Dial(call js.Call) goja.Value {
	return n.conns().Wrap(n.dial(n.Text(call, 0), n.Text(call, 1)))
}

// Resolve takes a host, and returns a promise of its addresses.
func (n *Natives) Resolve(call js.Call) goja.Value {
	return n.promise(func(done func(goja.Value, error)) {
		host, found := n.Text(call, 0), &wire.Text{}
		n.Must(wire.CheckHost(host))
		n.task().Call(wire.CallResolve, &wire.Text{Text: host}, found, func(err error) {
			done(n.NewStrings(strings.Fields(found.Text)...), err)
		})
	})
}

func (n *Natives) promise(begin func(done func(goja.Value, error))) goja.Value {
	return n.Promise(func(settle js.Settle) {
		begin(func(value goja.Value, err error) {
			settle(func() goja.Value {
				if err != nil {
					panic(n.failure(err))
				}
				return value
			})
		})
	})
}

func (n *Natives) connClass(name string) *js.Class[conn] {
	c := js.NewClass[conn](n.Realm, name, nil)
	method := func(name string, begin func(*conn, js.Call, func(goja.Value, error))) {
		c.Method(name, func(this *conn, call js.Call) goja.Value {
			return n.promise(func(done func(goja.Value, error)) { begin(this, call, done) })
		})
	}
	method("opened", n.opened)
	method("read", n.read)
	method("write", n.write)
	c.Action("close", func(this *conn, _ js.Call) { this.close() })
	c.Method("secure", n.secure)
	return c
}

func (n *Natives) opened(c *conn, _ js.Call, done func(goja.Value, error)) {
	c.whenOpen(func(err error) {
		s, session := &c.session, n.NewObject()
		for name, value := range map[string]any{
			"version": s.Version, "cipher": s.Cipher, "protocol": s.Protocol, "distrust": s.Distrust,
			"certificate": n.NewArrayBuffer(bytes.Clone(s.Certificate)),
		} {
			js.Check(session.Set(name, value))
		}
		done(session, err)
	})
}

func (n *Natives) read(c *conn, _ js.Call, done func(goja.Value, error)) {
	c.read(func(chunk wire.Chunk) {
		if chunk.Error != "" {
			done(nil, errors.New(chunk.Error))
			return
		}
		done(n.NewArray(n.NewArrayBuffer(bytes.Clone(chunk.Data)), chunk.Last), nil)
	})
}

func (n *Natives) write(c *conn, call js.Call, done func(goja.Value, error)) {
	data, _ := n.Bytes(call.Argument(0)) // there are none with the last
	c.write(bytes.Clone(data), call.Argument(1).ToBoolean(), func(err error) { done(goja.Undefined(), err) })
}

func (n *Natives) secure(c *conn, call js.Call) goja.Value {
	h := &wire.Handshake{
		ServerName: n.Text(call, 0), CA: n.Text(call, 1), Cert: n.Text(call, 2), Key: n.Text(call, 3),
		Protocols: n.Text(call, 4), Tolerant: call.Argument(5).ToBoolean(),
	}
	n.Must(errors.Join(h.Check(), c.usable()))
	next := c.successor()
	c.secure(next, h)
	return n.conns().Wrap(next)
}
