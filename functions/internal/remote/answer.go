package remote

import (
	"context"
	"errors"
	"net"

	"github.com/ledgestore/ledge/functions/internal/host"
)

// Serve is the other end of Visit. It returns once the link has ended.
// find must not wait, and its target may return a DeclinedError.
func Serve(conn net.Conn, find func(Call) host.Target) {
	l := newLink(conn)
	l.find = find
	l.listen()
}

// errand is the callee's half of a call. It ends the wait for the answer.
type errand context.CancelFunc

func (abandon errand) take(*frame) { abandon() }
func (abandon errand) cut()        { abandon() }

func (l *link) receiveCall(f *frame) {
	var target host.Target
	if id := f.Uint(); id == 0 && !l.opener() {
		target = l.find(readCall(f))
	} else if lent, ok := l.part(id).(*lentStub); ok {
		target = lent.stub
	}
	e := l.readEvent(f)
	if f.Finish() != nil {
		return
	}
	ctx, cancel := context.WithCancel(l.ctx)
	l.add(f.id, errand(cancel))
	go func() {
		defer cancel()
		defer l.drop(f.id)
		if err := l.answer(ctx, f.id, target, e); err != nil {
			l.refuse(f.id, e, err)
		}
	}()
}

func (l *link) answer(ctx context.Context, id uint64, target host.Target, e host.Event) error {
	if target == nil {
		return host.ErrStubBroken
	}
	wait, err := target.Visit(ctx, e)
	if err != nil {
		return err
	}
	l.send(newFrame(kindBegun, id))
	if err := wait(); err != nil {
		return err
	}
	w := newFrame(kindAnswer, id)
	upgraded := l.writeAnswer(w, e)
	if l.send(w); upgraded != nil {
		upgraded.listen() // only now, so that no message is ahead of the answer
	}
	return nil
}

func (l *link) refuse(id uint64, e host.Event, cause error) {
	if declined, ok := errors.AsType[*DeclinedError](cause); ok {
		w := newFrame(kindDeclined, id)
		w.Text(declined.Node)
		l.send(w)
		return
	}
	if call, ok := e.(*host.InvokeEvent); ok {
		call.Args.Close()
	}
	w := newFrame(kindFailed, id)
	writeError(w, cause)
	l.send(w)
}
