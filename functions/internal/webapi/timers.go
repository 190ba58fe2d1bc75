package webapi

import (
	"math"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/events"
	"github.com/ledgestore/ledge/functions/internal/js"
)

func (s *Scope) setTimeout(call js.Call) goja.Value  { return s.setTimer(call, false) }
func (s *Scope) setInterval(call js.Call) goja.Value { return s.setTimer(call, true) }

func (s *Scope) setTimer(call js.Call, repeat bool) goja.Value {
	callback := s.callback(call)
	delay := delayOf(call.Argument(1))
	args := slices.Clone(call.Arguments[min(2, len(call.Arguments)):]) // goja reuses the original
	id, err := s.Task().SetTimer(delay, repeat, func() { s.Invoke(callback, nil, args...) })
	s.Must(err)
	return s.ToValue(id)
}

func delayOf(millis goja.Value) time.Duration {
	return time.Duration(min(max(millis.ToInteger(), 0), math.MaxInt32)) * time.Millisecond
}

// wait is scheduler.wait.
func (s *Scope) wait(call js.Call) goja.Value {
	s.Need(call, 1)
	delay, t := delayOf(call.Argument(0)), s.Task()
	var signal *events.Signal
	if given := s.Option(call.Argument(1), "signal"); !js.IsNullish(given) {
		signal = s.Events.SignalOf(given)
	}
	return s.Promise(func(settle js.Settle) {
		if signal != nil && signal.Reason() != nil {
			panic(signal.Reason())
		}
		forget := func() {}
		id, err := t.SetTimer(delay, false, func() {
			forget()
			settle(goja.Undefined)
		})
		if s.Must(err); signal != nil {
			forget = signal.OnAbort(func(reason goja.Value) {
				t.ClearTimer(id)
				settle(func() goja.Value { panic(reason) })
			})
		}
	})
}

func (s *Scope) clearTimer(call js.Call) goja.Value {
	id := call.Argument(0).ToInteger()
	if t, err := s.loop.Current(); err == nil {
		t.ClearTimer(id)
	}
	return goja.Undefined()
}

func (s *Scope) queueMicrotask(call js.Call) goja.Value {
	callback := s.callback(call)
	s.Later(func() {
		if thrown := s.Try(func() { s.Invoke(callback, nil) }); thrown != nil {
			s.Events.Report("queueMicrotask", thrown.Value())
		}
	})
	return goja.Undefined()
}

func (s *Scope) callback(call js.Call) goja.Value {
	if !js.IsFunction(call.Argument(0)) {
		panic(s.NewTypeError("the callback must be a function"))
	}
	return call.Argument(0)
}
