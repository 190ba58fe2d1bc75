package loop

import "github.com/ledgestore/ledge/functions/internal/wire"

// resident is what the task of a Durable Object has beside a request's.
type resident struct {
	resting bool // the server has been told
	onRest  func()
	behalf  uint32 // the visit that the server takes its calls to be for
}

// Reside makes the task a Durable Object's. It has an output gate and no answer
// of its own, is never taken for hung, and lasts until it fails or the server
// evicts it. onRest, which must run no JavaScript, is called when it falls idle.
func (t *Task) Reside(onRest func()) {
	t.resident, t.answered = &resident{resting: true, onRest: onRest}, true
}

func (t *Task) settleResident() {
	if t.failure != nil {
		t.fail()
		return
	}
	t.flush()
	t.openInput()
	switch r := t.resident; {
	case t.working():
		r.resting = false
	case !r.resting:
		r.resting = true
		r.onRest()
		t.loop.link.Send(wire.Rest, t.id, t.lastVisit, nil)
	}
}

// attribute tells the server which visit an object's call of other code is for.
func (t *Task) attribute(c *call) {
	if r := t.resident; r != nil && r.behalf != c.visit && (c.kind == wire.CallFetch || c.kind == wire.CallInvoke) {
		r.behalf = c.visit
		t.Send(wire.Behalf, c.visit, nil)
	}
}

// working reports whether anything would be lost with the task, but for its memory.
func (t *Task) working() bool {
	pending := len(t.streams) + len(t.calls) + len(t.timers) + len(t.input.waiting)
	return pending+t.visits+t.holds+t.retained > 0 || t.Section() != nil
}
