package events

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
)

// Signal is an AbortSignal.
type Signal struct {
	api    *API
	target target
	object *goja.Object
	reason goja.Value // nil until aborted
	steps  roster[func(reason goja.Value)]

	// A signal from AbortSignal.any follows only signals that follow none.
	leaders   []*Signal
	link      *link // by which they hold it
	followers followers
}

// NewSignal returns a signal that has not been aborted.
func (a *API) NewSignal() *Signal {
	s := &Signal{api: a}
	s.target.signal = s
	return s
}

// SignalOf returns the Signal behind a value, and throws if there is none.
func (a *API) SignalOf(value goja.Value) *Signal { return a.signalOf(js.As[target](a.realm, value)) }

func (a *API) signalOf(t *target) *Signal {
	if t == nil || t.signal == nil {
		panic(a.realm.NewTypeError("an AbortSignal was expected"))
	}
	return t.signal
}

// Object returns the signal as a script sees it.
func (s *Signal) Object() *goja.Object {
	if s.object == nil {
		s.object = s.api.signals().Wrap(&s.target)
	}
	return s.object
}

// Reason returns why the signal was aborted, or nil if it has not been.
func (s *Signal) Reason() goja.Value { return s.reason }

// OnAbort has fn called, before any listener, when the signal is aborted. If it
// has been already, fn is never called: check Reason first. A signal can outlive
// the current request, so fn is forgotten when that ends.
func (s *Signal) OnAbort(fn func(reason goja.Value)) (forget func()) {
	remove := s.addStep(fn)
	task, err := s.api.loop.Current()
	if err != nil {
		return remove
	}
	leave := s.api.stepsOf(task).join(remove)
	return func() {
		remove()
		leave()
	}
}

// stepsOf returns the ways to remove the steps that a task has added to signals.
func (a *API) stepsOf(task *loop.Task) *roster[func()] {
	if a.taskSteps[task] == nil {
		a.taskSteps[task] = &roster[func()]{}
		task.OnEnd(func() {
			for _, remove := range a.taskSteps[task].snapshot() {
				remove()
			}
			delete(a.taskSteps, task)
		})
	}
	return a.taskSteps[task]
}

func (s *Signal) addStep(fn func(reason goja.Value)) (remove func()) {
	leave := s.steps.join(fn)
	s.repin()
	return func() {
		leave()
		s.repin()
	}
}

// Abort aborts the signal, unless it has been already, and runs its listeners.
// A nil or undefined reason stands for an AbortError.
func (s *Signal) Abort(reason goja.Value) {
	if s.reason != nil {
		return
	}
	if reason == nil || goja.IsUndefined(reason) {
		reason = s.api.Exception("AbortError", "The operation was aborted")
	}
	// All are marked before any listener runs, so that none sees a follower lag.
	aborted := append([]*Signal{s}, s.followers.take()...)
	for _, signal := range aborted {
		signal.reason, signal.leaders = reason, nil
		signal.repin()
	}
	for _, signal := range aborted {
		signal.announce()
	}
}

func (s *Signal) announce() {
	for step, ok := s.steps.shift(); ok; step, ok = s.steps.shift() {
		step(s.reason)
	}
	if s.target.hears("abort") { // or the signal may never need its object
		s.api.fire(&s.target, s.Object(), s.api.events, &event{kind: "abort"})
	}
}
