package webapi

import (
	"errors"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Adopt takes the fetch handler from a module's exports.
func (s *Scope) Adopt(exports goja.Value) error {
	if handler, ok := s.Option(exports, "default").(*goja.Object); ok {
		if _, ok := goja.AssertFunction(handler.Get("fetch")); ok {
			s.handler = handler
			return nil
		}
	}
	return errors.New("the module has no fetch handler: it must `export default { fetch(request, env, ctx) { ... } }`")
}

// Dispatch calls the fetch handler, and gives the task its answer.
func (s *Scope) Dispatch(t *loop.Task, m *wire.Request) {
	incoming := s.Incoming(t, m)
	answer := s.Invoke(s.handler.Get("fetch"), s.handler, incoming, s.env, s.contexts().Wrap(&executionContext{t}))
	s.Await(answer, func(ok bool, result goja.Value) {
		if !ok {
			t.Throw(result)
		} else if thrown := s.Try(func() { s.Respond(result) }); thrown != nil {
			t.Throw(thrown.Value())
		}
	})
}

// executionContext is the handler's third argument.
type executionContext struct{ task *loop.Task }

func (s *Scope) contextClass() *js.Class[executionContext] {
	c := js.NewClass[executionContext](s.Realm, "ExecutionContext", nil)
	c.Action("passThroughOnException", func(ctx *executionContext, _ js.Call) { ctx.task.PassThrough = true })
	c.Action("waitUntil", func(ctx *executionContext, call js.Call) {
		if s.Task() != ctx.task {
			panic(s.NewTypeError("waitUntil was called on the context of a different request"))
		}
		release := ctx.task.Hold()
		s.Await(call.Argument(0), func(ok bool, result goja.Value) {
			if release(); !ok {
				s.report("waitUntil", result)
			}
		})
	})
	return c
}
