package loop

import (
	"errors"
	"log/slog"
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
	// PassThrough asks the server to go on to the bucket if the script throws.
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
	holds   int
	lines   int

	response *wire.Response // decided in this turn
	failure  *wire.Failure  // likewise
	answered bool
	touched  bool
	ended    bool
}

// Respond answers the request.
func (t *Task) Respond(response *wire.Response) { t.response, t.answered = response, true }

// Throw reports an uncaught exception, which fails the request if it has not
// been answered.
func (t *Task) Throw(thrown goja.Value) {
	describe := func() string { return "uncaught " + t.loop.realm.Describe(thrown) }
	if t.answered || t.ended || t.failure != nil {
		t.loop.Log(slog.LevelError, describe)
		return
	}
	t.failure = &wire.Failure{Reason: Clip(describe()), PassThrough: t.PassThrough}
}

// kill fails the task for a reason that a script cannot ask to have forgiven.
func (t *Task) kill(reason error) { t.failure = &wire.Failure{Reason: reason.Error()} }

// Hold keeps the task alive until release is called.
func (t *Task) Hold() (release func()) {
	t.holds++
	return func() { t.holds-- }
}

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
	if t.response != nil && t.failure == nil {
		l.send(wire.Respond, t.id, 0, t.response)
		t.response = nil
	}
	switch {
	case t.failure != nil:
		l.send(wire.Fail, t.id, 0, t.failure)
		t.end()
	case t.answered && t.holds == 0 && len(t.streams) == 0:
		l.conn.Signal(wire.Done, t.id, 0)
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
	// A script's globals may still refer to the task, but must not pin its bodies.
	t.calls, t.streams, t.pulled, t.timers, t.response = nil, nil, nil, nil, nil
	t.senders, t.others = lane{}, lane{}
}

func (t *Task) nextID() uint32 {
	t.lastID++
	return t.lastID
}
