package loop

import (
	"errors"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

var errEnded = errors.New("the object has been reset")

// Pending is a direct call that has been sent.
type Pending struct {
	task *Task
	id   uint32
}

// CallDirect is Call for an object's storage, which the gates wait for and so
// cannot wait for them. It is sent at once. done must run no JavaScript: it is
// called between turns, or from Wait.
func (t *Task) CallDirect(kind wire.Kind, args, result wire.Message, done func(error)) Pending {
	if t.ended || t.failure != nil {
		return Pending{task: t}
	}
	c := t.newCall(kind, args, result, done)
	c.direct = true
	t.loop.link.Send(kind, t.id, c.id, args)
	return Pending{task: t, id: c.id}
}

// Wait stops the whole isolate, in mid-turn, until the call is done. It fails
// only if the task is ended first.
func (p Pending) Wait() error {
	t := p.task
	if t.ended || t.failure != nil {
		return errEnded
	}
	if t.calls[p.id] == nil {
		return nil
	}
	f := t.loop.link.Take(func(f wire.Frame) bool {
		return f.Request == t.id && (f.Kind == wire.Abort || f.ID == p.id && (f.Kind == wire.Return || f.Kind == wire.Throw))
	})
	if f.Kind == wire.Abort {
		t.Kill(errEnded)
		return errEnded
	}
	t.reply(f)
	return nil
}

// CallSync is CallDirect for code that cannot go on without the result.
func (t *Task) CallSync(kind wire.Kind, args, result wire.Message) error {
	var failure error
	if err := t.CallDirect(kind, args, result, func(err error) { failure = err }).Wait(); err != nil {
		return err
	}
	return failure
}
