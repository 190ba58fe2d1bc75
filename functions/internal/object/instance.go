package object

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/state"
	"github.com/ledgestore/ledge/functions/internal/websocket"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// instance is a live object, and the state behind its DurableObjectState.
type instance struct {
	*API
	task    *loop.Task
	storage *state.Storage
	roster  *websocket.Roster
	this    *goja.Object
}

// instanceKey finds the instance of a task.
type instanceKey struct{}

// Wake makes a new task an object's, and constructs its class.
func (a *API) Wake(t *loop.Task, m *wire.Waking, env *goja.Object) {
	pages := &pager{task: t, size: m.Stored.Size}
	pages.keep(m.Pages)
	t.Reside(func() { pages.ahead = nil })

	self := &id{bytes: m.ID}
	if m.Name != nil {
		self.name, self.named = strings.Clone(*m.Name), true // or it would keep the frame, pages and all
	}
	o := &instance{API: a, task: t, roster: a.WebSockets.NewRoster(t)}
	t.SetLocal(instanceKey{}, o)
	if thrown := a.Try(func() { o.construct(m, self, pages, env) }); thrown != nil {
		o.reset("the constructor", thrown.Value())
	}
}

func (o *instance) construct(m *wire.Waking, self *id, pages *pager, env *goja.Object) {
	class, ok := o.cfg.Export(m.Class).(*goja.Object)
	if !ok {
		panic(o.NewTypeError("the script exports no class %s", m.Class))
	}
	o.storage = o.cfg.Storages.Open(state.Config{
		Task: o.task, Pager: pages, Size: m.Stored.Size, Alarm: m.Stored.Alarm, HasAlarmHandler: o.hasAlarmHandler,
	})
	o.task.OnEnd(o.storage.Close)

	// These are ctx's own, as on Cloudflare, since tracing libraries copy and replace them.
	ctx := o.states().Wrap(o)
	o.Put(ctx, "id", o.wrapID(self))
	o.Put(ctx, "storage", o.storage.NewView())
	o.Put(ctx, "props", o.NewObject())
	o.Put(ctx, "exports", o.cfg.Loopbacks())
	o.this = o.Construct(class, ctx, env)
}

// hasAlarmHandler asks the instance, since the handler may be a field. A constructor
// may not have set that yet, and is trusted.
func (o *instance) hasAlarmHandler() bool {
	return o.this == nil || js.IsFunction(o.this.Get("alarm"))
}

// reset breaks the object, and gives what its code threw to all who wait for it.
func (o *instance) reset(where string, thrown goja.Value) {
	o.cfg.Loop.Report(where, thrown)
	o.abort(thrown)
}

func (o *instance) abort(reason goja.Value) {
	fault := o.Fault(reason)
	fault.Reset = true
	o.task.Kill(fault)
}

func (a *API) stateClass(name string) *js.Class[instance] {
	c := js.NewClass[instance](a.Realm, name, nil)
	websocket.DefineRoster(c, func(o *instance) *websocket.Roster { return o.roster })
	c.Method("blockConcurrencyWhile", (*instance).block)
	c.Action("waitUntil", func(o *instance, call js.Call) {
		o.enter()
		release := o.task.Hold()
		a.Await(call.Argument(0), func(ok bool, result goja.Value) {
			if release(); !ok {
				a.cfg.Loop.Report("waitUntil", result)
			}
		})
	})
	c.Action("abort", func(o *instance, call js.Call) {
		o.enter()
		message := "Application called abort() to reset Durable Object."
		if reason := call.Argument(0); !goja.IsUndefined(reason) {
			message = reason.String()
		}
		thrown := a.NewError("Error", "%s", message)
		o.abort(thrown)
		panic(thrown) // catching it is no use: nothing more is written or sent
	})
	return c
}

// enter throws unless the running code is the object's own.
func (o *instance) enter() {
	if o.Task() != o.task {
		panic(o.NewTypeError("cannot perform I/O on behalf of a different Durable Object"))
	}
}

// block is blockConcurrencyWhile.
func (o *instance) block(call js.Call) goja.Value {
	o.enter()
	callback, context := call.Argument(0), o.cfg.Loop.Context()
	if !js.IsFunction(callback) {
		panic(o.NewTypeError("blockConcurrencyWhile() takes a function"))
	}
	return o.Promise(func(settle js.Settle) {
		o.task.Block(func(done func()) {
			o.cfg.Loop.SetContext(context)
			o.attempt(func() goja.Value { return o.Invoke(callback, nil) }, func(ok bool, result goja.Value) {
				if !ok {
					o.reset("blockConcurrencyWhile", result)
					return
				}
				done()
				settle(func() goja.Value { return result })
			})
		})
	})
}

// attempt tells then how fn ends: by throwing, or as what it returns settles.
func (o *instance) attempt(fn func() goja.Value, then func(ok bool, result goja.Value)) {
	var result goja.Value
	if thrown := o.Try(func() { result = fn() }); thrown != nil {
		then(false, thrown.Value())
	} else {
		o.Await(result, then)
	}
}
