// Package object is Durable Objects in a runner: the namespaces and stubs by
// which a script calls them, and the instances that answer.
//
// An instance is one resident task of the loop, from the server's Wake until it
// is evicted or breaks. It is never repaired: whatever might leave its memory
// ahead of its storage ends the task, and the next call wakes a new one.
package object

import (
	"fmt"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/rpc"
	"github.com/ledgestore/ledge/functions/internal/state"
	"github.com/ledgestore/ledge/functions/internal/webapi"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Config is the other parts of the runner that objects are made of.
type Config struct {
	Scope     *webapi.Scope
	Loop      *loop.Loop
	RPC       *rpc.API
	Storages  *state.API
	Export    func(name string) goja.Value // of the script's module, or nil
	Loopbacks func() *goja.Object          // ctx.exports
}

// API is the Durable Objects of one isolate.
type API struct {
	*webapi.Scope
	cfg Config

	ids        func() *js.Class[id]
	namespaces func() *js.Class[namespace]
	stubs      func() *js.Class[stub]
	states     func() *js.Class[instance]
}

// Install has the loop pass on the visits to objects.
func Install(cfg Config) *API {
	a := &API{Scope: cfg.Scope, cfg: cfg}
	a.ids = js.Hidden("DurableObjectId", a.idClass)
	a.namespaces = js.Hidden("DurableObjectNamespace", a.namespaceClass)
	a.stubs = js.Hidden("DurableObject", a.stubClass)
	a.states = js.Hidden("DurableObjectState", a.stateClass)
	onVisit(a, wire.VisitFetch, (*instance).fetch)
	cfg.Loop.OnFrame(wire.VisitMethod, func(t *loop.Task, f wire.Frame) {
		cfg.RPC.Serve(t, t.Local(instanceKey{}).(*instance).this, f)
	})
	onVisit(a, wire.VisitAlarm, (*instance).alarm)
	onVisit(a, wire.VisitSocket, (*instance).socketEvent)
	return a
}

// Check reports a class that has objects, and that the script does not export.
// It must run within a turn.
func (a *API) Check(classes []wire.Member) error {
	for _, class := range classes {
		if _, ok := goja.AssertConstructor(a.cfg.Export(class.Name)); !ok {
			return fmt.Errorf("the class %s has Durable Objects but is not exported: "+
				"export it, or add a migration that deletes or renames it", class.Name)
		}
	}
	return nil
}
