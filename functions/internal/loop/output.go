package loop

import "github.com/ledgestore/ledge/functions/internal/wire"

// output is a resident task's output gate. What a turn sends is kept until the
// turn has ended, since it may yet write, and then until every write so far is
// durable. A task that ends first sends none of it.
type output struct {
	turn     []outgoing
	barriers []*barrier // oldest first
}

// outgoing is a frame, or with then set an event that waits as a frame would.
type outgoing struct {
	kind    wire.Kind
	id      uint32
	message wire.Message

	section *Section
	then    func()
}

// barrier stands for writes that are not yet durable.
type barrier struct {
	behind []outgoing
	lifted bool
}

// Send sends a frame about the task. m may be nil, and must not change afterwards.
func (t *Task) Send(kind wire.Kind, id uint32, m wire.Message) {
	t.emit(outgoing{kind: kind, id: id, message: m})
}

// AfterOutput gives fn a turn once all that the task has written is durable.
func (t *Task) AfterOutput(fn func()) { t.emit(outgoing{section: t.Section(), then: fn}) }

func (t *Task) emit(o outgoing) {
	switch {
	case t.ended:
	case t.resident == nil:
		t.pass(o)
	default:
		t.output.turn = append(t.output.turn, o)
		t.touch()
	}
}

func (t *Task) pass(o outgoing) {
	if o.then != nil {
		t.Later(o.section, o.then)
	} else {
		t.loop.link.Send(o.kind, t.id, o.id, o.message)
	}
}

// CloseOutput holds back what this turn and later ones send, until open is called.
func (t *Task) CloseOutput() (open func()) {
	out, b := &t.output, &barrier{}
	out.barriers = append(out.barriers, b)
	t.touch()
	return func() {
		b.lifted = true
		for t.failure == nil && len(out.barriers) > 0 && out.barriers[0].lifted {
			for _, o := range out.barriers[0].behind {
				t.pass(o)
			}
			out.barriers[0], out.barriers = nil, out.barriers[1:]
		}
		t.touch()
	}
}

// flush passes on what a turn sent, or puts it behind the latest barrier.
func (t *Task) flush() {
	out := &t.output
	if n := len(out.barriers); n > 0 {
		out.barriers[n-1].behind = append(out.barriers[n-1].behind, out.turn...)
	} else {
		for _, o := range out.turn {
			t.pass(o)
		}
	}
	clear(out.turn)
	out.turn = out.turn[:0]
}
