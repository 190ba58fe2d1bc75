package loop

import (
	"cmp"
	"time"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Visit is an event that the server sent into a living task, and awaits an answer to.
type Visit struct {
	task     *Task
	id       uint32
	answered bool
}

// Visit begins the server's visit of that id, which renews the task's allowances.
func (t *Task) Visit(id uint32) *Visit { return t.VisitFor(id, 0) }

// VisitFor is Visit with an allowance of CPU time other than the script's,
// unless that is zero.
func (t *Task) VisitFor(id uint32, cpu time.Duration) *Visit {
	v := &Visit{task: t, id: id}
	if t.resident != nil {
		t.loop.visit = v
		t.lastVisit, t.traced, t.resident.resting = id, id&wire.Traced != 0, false
	}
	if t.visits+len(t.streams) == 0 {
		t.cpuLeft = 0 // what a more generous visit left over is not for this one
	}
	t.visits++
	t.renew(cmp.Or(cpu, t.cpu))
	return v
}

// Answer ends the visit with a frame. Only the first answer counts.
func (v *Visit) Answer(kind wire.Kind, m wire.Message) {
	if t := v.task; !v.answered {
		v.answered = true
		t.visits--
		t.touch()
		t.Send(kind, v.id, m)
	}
}

// Renew gives the task the CPU time and the log lines of a new request.
func (t *Task) Renew() { t.renew(t.cpu) }

func (t *Task) renew(cpu time.Duration) {
	t.lines, t.cpuLeft = 0, max(t.cpuLeft, cpu)
	if t.loop.owner == t {
		t.loop.guard.Renew(t.cpuLeft)
	}
}

// handler takes the server's frames of one kind.
type handler struct {
	section func(*Task, wire.Frame) *Section // or nil
	run     func(*Task, wire.Frame)
}

// OnFrame has fn take the frames of a kind, each in a turn of the task that it is about.
func (l *Loop) OnFrame(kind wire.Kind, fn func(*Task, wire.Frame)) { l.OnFrameIn(kind, nil, fn) }

// OnFrameIn is OnFrame for frames that a Section may be waiting for. section
// says which, and must run no JavaScript.
func (l *Loop) OnFrameIn(kind wire.Kind, section func(*Task, wire.Frame) *Section, fn func(*Task, wire.Frame)) {
	l.handlers[kind] = handler{section, fn}
}

func (h handler) take(t *Task, f wire.Frame) {
	var section *Section
	if h.section != nil {
		section = h.section(t, f)
	}
	t.admit(section, func() { h.run(t, f) })
}
