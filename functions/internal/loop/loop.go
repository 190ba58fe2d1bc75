// Package loop is a runner's event loop. Many requests share one isolate, each
// as a Task that owns its timers, its host calls and its CPU time.
//
// A Durable Object is one long-lived task, whose events come as visits and pass
// its input gate, and whose frames pass its output gate.
//
// JavaScript runs in turns: one event of one task, and the microtasks that
// follow. What a turn decided is sent only once it has ended within its limits.
package loop

import (
	"errors"
	"fmt"
	"time"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/guard"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/uplink"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

var (
	errGlobalScope = errors.New("fetch and timers are not allowed in global scope: use them inside the handler")
	errOver        = errors.New("the request that this code was working for is over")
	errOtherTask   = errors.New("cannot perform I/O on behalf of a different request")
)

// Loop runs an isolate's tasks. It belongs to one goroutine.
type Loop struct {
	realm *js.Realm
	link  *uplink.Link
	guard *guard.Guard

	tasks   map[uint64]*Task
	timers  timerHeap
	timerID int64
	owner   *Task   // of the turn, and charged for it
	current *Task   // whose code is running
	context any     // what that code carries across awaits
	visit   *Visit  // that it serves, if it is an object's and that is known
	touched []*Task // by the turn

	handlers map[wire.Kind]handler

	global Task // counts the lines that are logged outside any request
}

// New returns a loop with no tasks.
func New(realm *js.Realm, link *uplink.Link, g *guard.Guard) *Loop {
	l := &Loop{realm: realm, link: link, guard: g, tasks: map[uint64]*Task{}, handlers: map[wire.Kind]handler{}}
	realm.Runtime.SetAsyncContextTracker(tracker{l})
	return l
}

// Current returns the task whose code is running, if it may still do I/O.
func (l *Loop) Current() (*Task, error) {
	switch {
	case l.current == nil:
		return nil, errGlobalScope
	case l.current.ended:
		return nil, errOver
	}
	return l.current, nil
}

// Boot runs the program's top level, in a turn that belongs to no request.
// A script whose requests may take longer than usual may also take longer to start.
func (l *Loop) Boot(requestCPU time.Duration, fn func()) error {
	cpu := min(max(requestCPU, limits.StartCPU), limits.MaxStartCPU)
	_, err := l.run(nil, cpu, fn)
	if errors.Is(err, guard.ErrCPU) {
		return fmt.Errorf("%w of %v for starting, which limits.cpu_ms can raise to %v", guard.ErrCPU, cpu, limits.MaxStartCPU)
	}
	return err
}

// Begin makes a task for the event in f, and runs its first turn.
func (l *Loop) Begin(f wire.Frame, cpu time.Duration, fn func(*Task)) {
	t := &Task{loop: l, id: f.Request, cpu: cpu, cpuLeft: cpu, traced: f.ID == wire.Traced}
	l.tasks[t.id] = t
	l.turn(t, func() { fn(t) })
}

// Idle reports whether there are no tasks.
func (l *Loop) Idle() bool { return len(l.tasks) == 0 }

// Handle takes one of the server's frames about a request in flight.
func (l *Loop) Handle(f wire.Frame) {
	t := l.tasks[f.Request]
	if t == nil {
		return // it crossed with the task's end
	}
	switch f.Kind {
	case wire.Return, wire.Throw, wire.Refused:
		t.reply(f)
	case wire.Pull:
		t.admit(t.streams[f.ID].section, func() { t.pull(f.ID) })
	case wire.Release:
		if s, ok := t.streams[f.ID]; ok {
			t.admit(s.section, func() { t.release(f.ID) })
		}
	case wire.Abort:
		t.end()
	default:
		l.handlers[f.Kind].take(t, f)
	}
	l.settle()
}

func (l *Loop) turn(t *Task, fn func()) {
	t.touch()
	var err error
	t.cpuLeft, err = l.run(t, t.cpuLeft, fn)
	if err != nil {
		for _, task := range l.touched {
			if task == t || task.resident != nil { // which may have been stopped in mid-write
				task.Kill(err)
			}
		}
	}
	l.settle()
}

// settle tells the server what has become of the tasks that were touched.
func (l *Loop) settle() {
	for i := 0; i < len(l.touched); i++ { //nolint:intrange // settling one may touch it, or another, again
		t := l.touched[i]
		t.touched = false
		t.settle()
	}
	clear(l.touched)
	l.touched = l.touched[:0]
}

// run runs JavaScript under the guard. It returns an error for what a script
// cannot catch. An uncaught exception is t's own, unless there is no t.
func (l *Loop) run(t *Task, allowance time.Duration, fn func()) (left time.Duration, err error) {
	l.owner, l.current = t, t
	l.guard.Begin(allowance)
	stopped := l.realm.Run(func() {
		switch thrown := l.realm.Try(fn); {
		case thrown == nil:
		case t != nil:
			t.Throw(thrown.Value())
		default:
			err = errors.New(l.realm.Describe(thrown.Value()))
		}
	})
	left = l.guard.End()
	l.realm.Runtime.ClearInterrupt()
	l.owner, l.current, l.context, l.visit = nil, nil, nil, nil

	if js.IsFatal(stopped) {
		// Finally blocks were skipped and microtasks dropped, so the script's
		// globals may be half updated. New requests get a new isolate.
		l.link.Send(wire.Retire, 0, 0, nil)
	}
	if _, overflowed := errors.AsType[*goja.StackOverflowError](stopped); overflowed {
		return left, errors.New("exceeded the maximum call stack size")
	}
	switch {
	case left < 0:
		return left, guard.ErrCPU
	case stopped != nil:
		return left, errors.New("threw an exception that cannot be printed")
	}
	return left, err
}
