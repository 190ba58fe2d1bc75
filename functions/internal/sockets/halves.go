package sockets

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

// incoming is the source of a socket's readable stream.
type incoming struct{ *socket }

func (in incoming) Length() int64              { return web.UnknownLength }
func (in incoming) Read(done func(wire.Chunk)) { in.conn.read(done) }
func (in incoming) Failure() goja.Value        { return in.failure }
func (in incoming) Cancel()                    { in.halfOver(&in.readOver) }

// outgoing is the sink of a socket's writable stream.
type outgoing struct{ *socket }

func (out outgoing) Write(data []byte, done func(goja.Value)) {
	out.conn.write(data, false, func(err error) { done(out.reason(err)) })
}

func (out outgoing) Close(done func(goja.Value)) {
	out.conn.write(nil, true, func(err error) {
		done(out.reason(err))
		out.halfOver(&out.writeOver)
	})
}

// Abort closes the whole socket, or the peer could take part of a message for all of it.
func (out outgoing) Abort(goja.Value) {
	out.halfOver(&out.readOver)
	out.halfOver(&out.writeOver)
}

// outcome is a promise that a script need not watch. Only its first settling counts.
type outcome struct {
	promise         goja.Value
	resolve, reject func(goja.Value)
}

func (n network) newOutcome() *outcome {
	promise, resolve, reject := n.Runtime.NewPromise()
	return &outcome{
		promise: n.ToValue(promise),
		resolve: func(value goja.Value) { js.Check(resolve(value)) },
		reject: func(reason goja.Value) {
			js.Check(reject(reason))
			n.Excuse(promise)
		},
	}
}
