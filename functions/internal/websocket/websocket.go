// Package websocket is the WebSockets that a script sees. Every socket stays in
// the server, even a pair that never leaves the script, so that an end is passed
// on by its number and can outlive the isolate.
package websocket

import (
	"slices"
	"sync"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/events"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// The compatibility dates from which Cloudflare implies a flag.
const (
	blobDate  = "2026-03-17" // websocket_standard_binary_type
	replyDate = "2026-04-07" // web_socket_auto_reply_to_close
)

// Blobs converts between bytes and the Blob class.
type Blobs struct {
	New   func(data []byte) goja.Value
	Bytes func(goja.Value) (data []byte, ok bool)
}

// API is the WebSockets of one isolate.
type API struct {
	realm  *js.Realm
	loop   *loop.Loop
	events *events.API
	blobs  Blobs

	sockets       func() *events.Class[Socket]
	autoResponses func() *js.Class[autoResponse]

	asBlob, halfOpen bool // what a new socket begins with
}

// Install defines the package's globals in a realm.
func Install(realm *js.Realm, l *loop.Loop, e *events.API, blobs Blobs) *API {
	a := &API{realm: realm, loop: l, events: e, blobs: blobs}
	a.sockets = sync.OnceValue(a.socketClass)
	realm.Lazy("WebSocket", func() goja.Value { return a.sockets().Constructor() })
	js.Global(realm, "WebSocketPair", a.pairClass)
	a.autoResponses = js.Global(realm, "WebSocketRequestResponsePair", a.autoResponseClass)
	return a
}

// Configure applies a script's compatibility date and flags. A script with no
// date gets ArrayBuffers, and has its Close frames answered for it.
func (a *API) Configure(date string, flags []string) {
	setting := func(on, off string, implied bool) bool {
		return slices.Contains(flags, on) || implied && !slices.Contains(flags, off)
	}
	a.asBlob = setting("websocket_standard_binary_type", "no_websocket_standard_binary_type", date >= blobDate)
	a.halfOpen = !setting("web_socket_auto_reply_to_close", "web_socket_manual_reply_to_close", date == "" || date >= replyDate)
}

// Of returns the socket that value is, or throws.
func (a *API) Of(value goja.Value) *Socket { return a.sockets().Of(value) }

// Import returns the socket behind the body of a 101 that the server sent.
func (a *API) Import(t *loop.Task, ref wire.Body) *Socket { return a.newSocket(t, int64(ref.ID)) }

func (a *API) newSocket(t *loop.Task, id int64) *Socket {
	s := &Socket{api: a, task: t, id: id, asBlob: a.asBlob, halfOpen: a.halfOpen}
	s.Emitter = a.sockets().Wrap(s)
	return s
}

func (a *API) task() *loop.Task {
	t, err := a.loop.Current()
	a.realm.Must(err)
	return t
}

type (
	pair      struct{}
	pairCount struct{} // the key of how many a task has made
)

func (a *API) pairClass(name string) *js.Class[pair] {
	r := a.realm
	c := js.NewClass(r, name, func(call js.Call) *pair {
		t := a.task()
		made, _ := t.Local(pairCount{}).(uint32)
		t.SetLocal(pairCount{}, made+1)
		handle := wire.FirstPairHandle | made<<1
		t.Send(wire.SocketPair, handle, nil)

		first, second := a.newSocket(t, int64(handle)), a.newSocket(t, int64(handle+1))
		first.peer, second.peer = second, first
		this := call.This.ToObject(r.Runtime)
		js.Check(this.DefineDataProperty("0", first.Object, goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_TRUE))
		js.Check(this.DefineDataProperty("1", second.Object, goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_TRUE))
		return &pair{}
	})
	c.Symbol(goja.SymIterator, func(call js.Call) goja.Value {
		ends := r.NewArray(r.Option(call.This, "0"), r.Option(call.This, "1"))
		return r.Invoke(ends.GetSymbol(goja.SymIterator), ends)
	})
	return c
}
