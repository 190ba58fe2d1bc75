package loop

import (
	"errors"
	"sync"
	"time"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Task is one request in the isolate. It lasts until it has answered, its
// bodies have been sent and its holds are released; whatever else it started
// is dropped then.
type Task struct {
	// PassThrough asks the server to go on to the origin if the script throws.
	PassThrough bool

	loop     *Loop
	id       uint64
	cpu      time.Duration // of a request, or of each visit
	cpuLeft  time.Duration
	lastID   uint32
	calls    map[uint32]*call
	visitors lane
	senders  lane
	others   lane
	streams  map[uint32]stream
	pulled   map[uint32]bool // streams that the server waits for
	timers   map[int64]*timer
	stall    *timer
	onEnd    []func()
	holds    int
	retained int
	visits   int // that are not answered
	lines    int
	locals   map[any]any

	lastVisit uint32
	resident  *resident // or nil, for a request
	input     input
	output    output
	deadlines []*timer // of its sections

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
	if t.resident != nil {
		t.loop.Report("a Durable Object", thrown)
		return
	}
	if t.answered || t.ended {
		t.loop.Report("work after the answer", thrown)
		return
	}
	reason := Clip("uncaught " + t.loop.realm.Describe(thrown))
	t.answered, t.rejection = true, &wire.Failure{Reason: reason, PassThrough: t.PassThrough}
}

// Kill ends the task with this turn, for a reason that a script cannot ask to
// have forgiven. The first reason stands. A *wire.Fault is what visitors see.
func (t *Task) Kill(reason error) {
	if t.touch(); t.failure == nil {
		t.failure = &wire.Failure{Reason: Clip(reason.Error())}
		t.failure.Fault, _ = errors.AsType[*wire.Fault](reason)
	}
}

// Hold keeps the task alive until release is called, even if its client leaves.
func (t *Task) Hold() (release func()) {
	if !t.extended && t.resident == nil {
		t.extended = true
		t.loop.link.Send(wire.Extend, t.id, 0, nil)
	}
	t.holds++
	return func() {
		t.holds--
		t.touch()
	}
}

// Retain keeps the task alive, for events that the server will send, until
// release is first called. Unlike Hold, it does not outlast the client.
func (t *Task) Retain() (release func()) {
	t.retained++
	return sync.OnceFunc(func() {
		t.retained--
		t.touch()
	})
}

// OnEnd has fn, which must run no JavaScript, called when the task ends.
func (t *Task) OnEnd(fn func()) { t.onEnd = append(t.onEnd, fn) }

// Local returns what SetLocal has stored under key, or nil.
func (t *Task) Local(key any) any { return t.locals[key] }

// SetLocal keeps an API's state for as long as the task lasts.
func (t *Task) SetLocal(key, value any) {
	if t.locals == nil {
		t.locals = map[any]any{}
	}
	t.locals[key] = value
}

// NextID returns a number that the task has not used.
func (t *Task) NextID() uint32 {
	t.lastID++
	return t.lastID
}
