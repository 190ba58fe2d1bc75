package loop

import (
	"errors"
	"time"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

var errHung = errors.New("the script is waiting for a promise that nothing can settle")

// Task is one request in the isolate. It lasts until it has answered, its
// bodies have been sent and its holds are released; whatever else it started
// is dropped then.
type Task struct {
	// PassThrough asks the server to go on to the origin if the script throws.
	PassThrough bool

	loop    *Loop
	id      uint64
	cpuLeft time.Duration
	lastID  uint32
	calls   map[uint32]*call
	senders lane
	others  lane
	streams map[uint32]Source
	pulled  map[uint32]bool // streams that the server waits for
	timers  map[int64]*timer
	stall   *timer
	onEnd   []func()
	holds   int
	lines   int

	response  *wire.Response // decided in this turn
	rejection *wire.Failure  // likewise, in place of a response
	failure   *wire.Failure  // likewise, in place of all else
	traced    bool
	extended  bool
	answered  bool
	touched   bool
	ended     bool
}

// Respond answers the request.
func (t *Task) Respond(response *wire.Response) {
	if !t.answered { // a timer may have thrown while the handler was waiting
		t.response, t.answered = response, true
	} else if response.Body.Place == wire.InRunner {
		t.release(response.Body.ID)
	}
}

// Finish stands for the answer of an event that has none.
func (t *Task) Finish() { t.answered = true }

// Decline leaves the request to the origin, or fails it for a reason if there is none.
func (t *Task) Decline(reason string) {
	t.answered, t.rejection = true, &wire.Failure{Reason: reason, PassThrough: true, Declined: true}
}

// Throw reports an uncaught exception, which fails the request if it has not
// been answered. Work given to waitUntil carries on.
func (t *Task) Throw(thrown goja.Value) {
	if t.answered || t.ended {
		t.loop.Report("work after the answer", thrown)
		return
	}
	reason := Clip("uncaught " + t.loop.realm.Describe(thrown))
	t.answered, t.rejection = true, &wire.Failure{Reason: reason, PassThrough: t.PassThrough}
}

// kill ends the task for a reason that a script cannot ask to have forgiven.
func (t *Task) kill(reason error) { t.failure = &wire.Failure{Reason: reason.Error()} }

// Hold keeps the task alive until release is called, even if its client leaves.
func (t *Task) Hold() (release func()) {
	if !t.extended {
		t.extended = true
		t.loop.link.Send(wire.Extend, t.id, 0, nil)
	}
	t.holds++
	return func() { t.holds-- }
}

// OnEnd has fn, which must run no JavaScript, called when the task ends.
func (t *Task) OnEnd(fn func()) { t.onEnd = append(t.onEnd, fn) }

func (t *Task) touch() {
	if !t.touched {
		t.touched = true
		t.loop.touched = append(t.loop.touched, t)
	}
}

// settle tells the server what a turn did to the task.
func (t *Task) settle() {
	if t.ended {
		return
	}
	l := t.loop
	l.cancel(t.stall)
	switch {
	case t.failure != nil:
	case t.response != nil:
		l.link.Send(wire.Respond, t.id, 0, t.response)
	case t.rejection != nil && t.holds > 0:
		l.link.Send(wire.Reject, t.id, 0, t.rejection)
	default:
		t.failure = t.rejection
	}
	t.response, t.rejection = nil, nil
	switch {
	case t.failure != nil:
		l.link.Send(wire.Fail, t.id, 0, t.failure)
		t.end()
	case t.answered && t.holds == 0 && len(t.streams) == 0:
		l.link.Send(wire.Done, t.id, 0, nil)
		t.end()
	case len(t.calls)+len(t.timers) > 0, len(t.streams) > len(t.pulled):
		// An event of its own will wake it.
	case len(l.tasks) == 1:
		t.kill(errHung)
		t.settle()
	default:
		t.stall = l.schedule(t, limits.SharedWait, func() { t.kill(errHung) })
	}
}

func (t *Task) end() {
	t.ended = true
	delete(t.loop.tasks, t.id)
	t.loop.cancel(t.stall)
	for _, timer := range t.timers {
		t.loop.cancel(timer)
	}
	for _, fn := range t.onEnd {
		fn()
	}
	// A script's globals may still refer to the task, but must not pin its bodies.
	t.calls, t.streams, t.pulled, t.timers, t.response = nil, nil, nil, nil, nil
	t.senders, t.others, t.onEnd = lane{}, lane{}, nil
}

// NextID returns a number that the task has not used.
func (t *Task) NextID() uint32 {
	t.lastID++
	return t.lastID
}
