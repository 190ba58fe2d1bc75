package loop

import (
	"errors"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

var errHung = errors.New("the script is waiting for a promise that nothing can settle")

func (t *Task) touch() {
	if !t.touched {
		t.touched = true
		t.loop.touched = append(t.loop.touched, t)
	}
}

// settle tells the server what a turn did to the task.
func (t *Task) settle() {
	switch {
	case t.ended:
	case t.resident != nil:
		t.settleResident()
	default:
		t.settleRequest()
	}
}

func (t *Task) settleRequest() {
	l := t.loop
	t.openInput()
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
		t.fail()
	case t.answered && t.holds+t.retained+t.visits+len(t.streams) == 0:
		l.link.Send(wire.Done, t.id, 0, nil)
		t.end()
	case len(t.calls)+len(t.timers)+len(t.input.waiting)+t.retained > 0, len(t.streams) > len(t.pulled):
		// An event of its own will wake it.
	case len(l.tasks) == 1:
		t.Kill(errHung)
		t.settle()
	default:
		t.stall = l.schedule(t, limits.SharedWait, func() { t.Kill(errHung) })
	}
}

func (t *Task) fail() {
	t.loop.link.Send(wire.Fail, t.id, 0, t.failure)
	t.end()
}

func (t *Task) end() {
	t.ended = true
	delete(t.loop.tasks, t.id)
	t.loop.cancel(t.stall)
	for _, timer := range t.timers {
		t.loop.cancel(timer)
	}
	t.loop.cancel(t.input.wake)
	for _, timer := range t.deadlines {
		t.loop.cancel(timer)
	}
	for _, fn := range t.onEnd {
		fn()
	}
	// A script's globals may still refer to the task, but must not pin its bodies.
	t.calls, t.streams, t.pulled, t.timers, t.response = nil, nil, nil, nil, nil
	t.visitors, t.senders, t.others, t.onEnd = lane{}, lane{}, lane{}, nil
	t.input, t.output, t.locals, t.resident = input{}, output{}, nil, nil
}
