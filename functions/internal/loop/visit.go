package loop

import "github.com/ledgestore/ledge/functions/internal/wire"

// Visit is an event that the server sent into a living task, and awaits an answer to.
type Visit struct {
	task     *Task
	id       uint32
	answered bool
}

// Visit begins the server's visit of that id, which renews the task's allowances.
func (t *Task) Visit(id uint32) *Visit {
	t.visits++
	t.Renew()
	return &Visit{task: t, id: id}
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
func (t *Task) Renew() {
	t.lines, t.cpuLeft = 0, max(t.cpuLeft, t.cpu)
	if t.loop.owner == t {
		t.loop.guard.Renew(t.cpuLeft)
	}
}

// Resident is what keeps a task that only a failure or the server can end.
type Resident interface {
	// Settled is called between turns, after any that touched the task. It must
	// run no JavaScript. working is whether the task has I/O, timers or
	// waitUntil work that would be lost with it.
	Settled(working bool)
}

// Reside makes the task a Durable Object's: it has no answer of its own, is
// never taken for hung, and has an output gate.
func (t *Task) Reside(r Resident) { t.resident, t.answered = r, true }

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
