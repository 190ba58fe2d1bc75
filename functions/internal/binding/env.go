// Package binding is a script's env: its variables, KV namespaces, R2 buckets and
// services. The Cache API is here too, as a binding that needs no name.
//
// A binding owns no I/O and holds no authority. It turns JavaScript values into
// an operation that names it, and the server decides what that name leads to.
// A new kind is a class here, its methods in package wire, and a host.Binding.
package binding

import (
	"slices"
	"sync"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/rpc"
	"github.com/ledgestore/ledge/functions/internal/webapi"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
)

const attachedName = "BUCKET"

// Env is the bindings of one isolate.
type Env struct {
	api     *api
	members []wire.Member
	objects func(wire.Member) goja.Value // makes a Durable Object namespace
	plain   *goja.Object
	guarded map[string]*goja.Object // by the bucket that the script is gatekeeper of
}

// api holds the classes, each built when first needed.
type api struct {
	*webapi.Scope
	rpc        *rpc.API
	namespaces func() *js.Class[namespace]
	buckets    func() *js.Class[bucket]
	uploads    func() *js.Class[upload]
	fetchers   func() *js.Class[fetcher]
	heads      func() *js.Class[object]
	bodies     func() *js.Class[object]
	checksums  func() *js.Class[checksums]
	d1         *d1Classes
}

// New makes the env of a script. Like JavaScript, it must run within a turn.
func New(scope *webapi.Scope, calls *rpc.API, members []wire.Member, objects func(wire.Member) goja.Value) *Env {
	a := &api{Scope: scope, rpc: calls}
	a.namespaces, a.buckets = sync.OnceValue(a.namespaceClass), sync.OnceValue(a.bucketClass)
	a.heads, a.bodies = sync.OnceValue(a.headClass), sync.OnceValue(a.bodyClass)
	a.uploads, a.checksums = sync.OnceValue(a.uploadClass), sync.OnceValue(a.checksumsClass)
	a.fetchers = sync.OnceValue(a.fetcherClass)
	a.installCaches()

	e := &Env{api: a, members: members, objects: objects, guarded: map[string]*goja.Object{}}
	e.plain = e.build()
	return e
}

// For returns the env of a request. A gatekeeper's also has its bucket, unless
// the script has given that name to something else.
func (e *Env) For(event *invoke.BucketEvent) *goja.Object {
	taken := func(m wire.Member) bool { return m.Name == attachedName }
	if event == nil || !event.Bound || slices.ContainsFunc(e.members, taken) {
		return e.plain
	}
	env := e.guarded[event.Bucket]
	if env == nil {
		env = e.build()
		e.api.Put(env, attachedName, e.api.buckets().Wrap(&bucket{wire.AttachedBinding(event.Bucket)}))
		e.guarded[event.Bucket] = env
	}
	return env
}

func (e *Env) build() *goja.Object {
	a, env := e.api, e.api.NewObject()
	for _, m := range e.members {
		switch m.Kind {
		case wire.Variable:
			a.Put(env, m.Name, a.parse(string(m.JSON)))
		case wire.KVNamespace:
			a.Put(env, m.Name, a.namespaces().Wrap(&namespace{m.Name}))
		case wire.Fetcher:
			a.Put(env, m.Name, a.newFetcher(&fetcher{binding: m.Name}, nil))
		case wire.D1Database:
			a.Put(env, m.Name, a.newDatabase(m.Name))
		case wire.ObjectNamespace:
			a.Put(env, m.Name, e.objects(m))
		case wire.Hyperdrive:
			a.Put(env, m.Name, a.Sockets.Hyperdrive(m.Name))
		case wire.R2Bucket:
			a.Put(env, m.Name, a.buckets().Wrap(&bucket{m.Name}))
		}
	}
	return env
}
