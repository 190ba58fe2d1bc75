package object

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// onVisit has serve take the visits of a kind, whose payload is an M.
func onVisit[M any, P interface {
	*M
	wire.Message
}](a *API, kind wire.Kind, serve func(o *instance, id uint32, m P)) {
	a.cfg.Loop.OnFrame(kind, func(t *loop.Task, f wire.Frame) {
		m := P(new(M))
		if err := wire.Decode(f.Payload, m); err != nil {
			t.Kill(err)
			return
		}
		serve(t.Local(instanceKey{}).(*instance), f.ID, m)
	})
}

func (o *instance) fetch(id uint32, m *wire.ObjectRequest) {
	v := o.task.VisitFor(id, m.CPU)
	request := o.Incoming(o.task, &m.Request)
	o.attempt(func() goja.Value { return o.call("fetch", request) }, func(ok bool, result goja.Value) {
		if !ok {
			o.refuse(v, "fetch", result)
		} else if thrown := o.Try(func() { v.Answer(wire.Answer, o.Answer(o.task, result)) }); thrown != nil {
			o.refuse(v, "fetch", thrown.Value())
		}
	})
}

// alarm clears the alarm only after the handler, in a write that the answer
// waits for. So whatever cuts the handler short, it is run again.
func (o *instance) alarm(id uint32, m *wire.Alarm) {
	v := o.task.Visit(id)
	if !o.storage.BeginAlarm() {
		v.Answer(wire.Answer, nil)
		return
	}
	info := o.NewObject()
	js.Check(info.Set("scheduledTime", m.Time))
	js.Check(info.Set("isRetry", m.Retries > 0))
	js.Check(info.Set("retryCount", m.Retries))
	o.attempt(func() goja.Value { return o.call("alarm", info) }, func(ok bool, result goja.Value) {
		if o.storage.EndAlarm(ok || m.Last); ok {
			v.Answer(wire.Answer, nil)
		} else {
			o.refuse(v, "alarm", result)
		}
	})
}

func (o *instance) socketEvent(id uint32, m *wire.SocketEvent) {
	v := o.task.Visit(id)
	o.roster.Deliver(o.this, m, func() { v.Answer(wire.Answer, nil) })
}

func (o *instance) call(handler string, argument goja.Value) goja.Value {
	method := o.this.Get(handler)
	if !js.IsFunction(method) {
		panic(o.NewTypeError("the Durable Object has no %s() handler", handler))
	}
	return o.Invoke(method, o.this, argument)
}

func (o *instance) refuse(v *loop.Visit, handler string, thrown goja.Value) {
	o.cfg.Loop.Report("a Durable Object's "+handler+" handler", thrown)
	v.Answer(wire.Refuse, o.Fault(thrown))
}
