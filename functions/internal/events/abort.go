package events

import (
	"math"
	"time"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

func (a *API) signalClass(name string) *js.Class[target] {
	c := js.NewClass[target](a.realm, name, nil).Extend(a.targets())
	c.Getter("aborted", func(t *target) any { return a.signalOf(t).reason != nil })
	c.Getter("reason", func(t *target) any {
		if reason := a.signalOf(t).reason; reason != nil {
			return reason
		}
		return goja.Undefined()
	})
	a.defineHandler(c, "abort")
	c.Action("throwIfAborted", func(t *target, _ js.Call) {
		if reason := a.signalOf(t).reason; reason != nil {
			panic(reason)
		}
	})
	c.Static("abort", func(call js.Call) goja.Value {
		s := a.NewSignal()
		s.Abort(call.Argument(0))
		return s.Object()
	})
	c.Static("any", a.anySignal)
	c.Static("timeout", a.timeoutSignal)
	return c
}

func (a *API) anySignal(call js.Call) goja.Value {
	var given []*Signal
	a.realm.ForOf(call.Argument(0), func(value goja.Value) bool {
		given = append(given, a.SignalOf(value))
		return true
	})
	s := a.NewSignal()
	for _, leader := range given {
		if s.reason = leader.reason; s.reason != nil {
			return s.Object()
		}
	}
	s.follow(given)
	return s.Object()
}

func (a *API) timeoutSignal(call js.Call) goja.Value {
	millis := call.Argument(0).ToFloat()
	if math.IsNaN(millis) || math.IsInf(millis, 0) || millis < 0 {
		panic(a.realm.NewTypeError("the timeout must be a number of milliseconds, and not negative"))
	}
	task, err := a.loop.Current()
	a.realm.Must(err)
	s := a.NewSignal()
	_, err = task.SetTimer(time.Duration(min(millis, math.MaxInt32))*time.Millisecond, false, func() {
		s.Abort(a.Exception("TimeoutError", "The operation was aborted due to timeout"))
	})
	a.realm.Must(err)
	return s.Object()
}

func (a *API) controllerClass(name string) *js.Class[Signal] {
	c := js.NewClass(a.realm, name, func(js.Call) *Signal { return a.NewSignal() })
	c.Getter("signal", func(s *Signal) any { return s.Object() })
	c.Action("abort", func(s *Signal, call js.Call) { s.Abort(call.Argument(0)) })
	return c
}
