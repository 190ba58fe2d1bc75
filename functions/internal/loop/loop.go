// Package loop is a runner's event loop. Many requests share one isolate, each
// as a Task that owns its timers, its host calls and its CPU time.
//
// JavaScript runs in turns: one event of one task, and the microtasks that
// follow. What a turn decided is sent only once it has ended within its limits.
package loop

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/guard"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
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
	conn  *wire.Conn
	guard *guard.Guard

	tasks   map[uint64]*Task
	timers  timerHeap
	timerID int64
	owner   *Task   // of the turn, and charged for it
	current *Task   // whose code is running
	context any     // what that code carries across awaits
	touched []*Task // by the turn

	globalLines int
}

// New returns a loop with no tasks.
func New(realm *js.Realm, conn *wire.Conn, g *guard.Guard) *Loop {
	l := &Loop{realm: realm, conn: conn, guard: g, tasks: map[uint64]*Task{}}
	realm.SetAsyncContextTracker(tracker{l})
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
func (l *Loop) Boot(fn func()) error {
	_, err := l.run(nil, limits.StartCPU, fn)
	if errors.Is(err, guard.ErrCPU) {
		return fmt.Errorf("%w of %v for starting", guard.ErrCPU, limits.StartCPU)
	}
	return err
}

// Begin makes a task for a request and runs its first turn.
func (l *Loop) Begin(id uint64, cpu time.Duration, fn func(*Task)) {
	t := &Task{loop: l, id: id, cpuLeft: cpu}
	l.tasks[id] = t
	l.turn(t, func() { fn(t) })
}

// Handle takes one of the server's frames about a request in flight.
func (l *Loop) Handle(f wire.Frame) {
	t := l.tasks[f.Request]
	if t == nil {
		return // it crossed with the task's end
	}
	switch f.Kind {
	case wire.Return, wire.Throw:
		t.reply(f)
	case wire.Pull:
		l.turn(t, func() { t.pull(f.ID) })
	case wire.Release:
		if t.streams[f.ID] != nil {
			l.turn(t, func() { t.release(f.ID) })
		}
	case wire.Abort:
		t.end()
	}
}

func (l *Loop) turn(t *Task, fn func()) {
	t.touch()
	var err error
	if t.cpuLeft, err = l.run(t, t.cpuLeft, fn); err != nil {
		t.kill(err)
	}
	for _, task := range l.touched {
		task.touched = false
		task.settle()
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
	l.realm.ClearInterrupt()
	l.owner, l.current, l.context = nil, nil, nil

	if js.IsFatal(stopped) {
		// Finally blocks were skipped and microtasks dropped, so the script's
		// globals may be half updated. New requests get a new isolate.
		l.conn.Signal(wire.Retire, 0, 0)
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

// Log sends a line to the server's log, unless the request has had its share.
// text is called only if the line is wanted.
func (l *Loop) Log(level slog.Level, text func() string) {
	lines := &l.globalLines
	if l.current != nil {
		lines = &l.current.lines
	}
	line := wire.Line{Level: level}
	switch *lines++; {
	case *lines <= limits.LogLines:
		line.Text = Clip(text())
	case *lines == limits.LogLines+1:
		line = wire.Line{Level: slog.LevelWarn, Text: fmt.Sprintf("more than %d lines in one request; the rest are dropped", limits.LogLines)}
	default:
		return
	}
	l.send(wire.Log, 0, 0, &line)
}

// Clip shortens text to the most that a log line or an error may hold.
func Clip(text string) string {
	if len(text) <= limits.LogLineBytes {
		return text
	}
	return text[:limits.LogLineBytes-len("...")] + "..."
}

// send is for messages known to fit a frame. If the socket has closed, the
// process is about to exit.
func (l *Loop) send(kind wire.Kind, request uint64, id uint32, m wire.Message) {
	_ = l.conn.Send(kind, request, id, m)
}
