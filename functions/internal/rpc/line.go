package rpc

import (
	"errors"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

var errOtherTask = errors.New("cannot use an RPC stub on behalf of a different request")

// line is one task's calls to something far, in order.
//
// The server keeps the order of calls, but long arguments follow theirs as a
// stream, and the next call could begin before they have come. So such a call
// has a receipt, an empty body that the callee cancels once it has begun, and
// the calls after it wait for that. Nobody else's calls do.
type line struct {
	api     *API
	to      wire.RemoteCall
	task    *loop.Task // nil until the first call
	held    bool
	waiting []func()
}

func (l *line) invoke(c call, done func(outcome)) {
	t, err := l.api.loop.Current()
	if l.task == nil {
		l.task = t
	}
	if err == nil && t != l.task {
		err = errOtherTask
	}
	switch err = errors.Join(err, wire.CheckPath(c.path)); {
	case err != nil:
		c.refuse(l.api.failure(err), done)
	case l.held:
		l.waiting = append(l.waiting, func() { l.send(c, done) })
	default:
		l.send(c, done)
	}
}

func (l *line) send(c call, done func(outcome)) {
	a, t, m := l.api, l.task, l.to
	m.Path, m.Get = c.path, c.get
	if isLong(c.args) {
		c.args.bodies, l.held = append(c.args.bodies, &receipt{l}), true
	}
	if err := a.send(t, c.args, &m.Args); err != nil {
		c.refuse(a.failure(err), done)
		return
	}
	if books, ok := t.Local(ledgerKey{}).(*ledger); ok {
		books.sweep()
	}
	var result wire.Result
	t.Call(wire.CallInvoke, &m, &result, func(err error) {
		if err != nil {
			done(outcome{threw: true, value: a.failure(err)})
			return
		}
		a.receive(t, &result.Value, func(p *parcel) { done(outcome{threw: result.Threw, remote: true, parcel: p}) })
	})
}

func (a *API) failure(err error) goja.Value {
	if fault, ok := errors.AsType[*wire.Fault](err); ok {
		return a.Raise(fault)
	}
	return a.NewError("Error", "%s", err)
}

func isLong(p *parcel) bool { return len(p.data) > wire.InlineBytes }

type receipt struct{ line *line }

func (*receipt) Length() int64         { return web.UnknownLength }
func (*receipt) Read(func(wire.Chunk)) {}

func (r *receipt) Cancel() {
	l := r.line
	for l.held = false; !l.held && len(l.waiting) > 0; {
		next := l.waiting[0]
		l.waiting[0], l.waiting = nil, l.waiting[1:]
		next()
	}
}

// takeReceipt removes the receipt from arguments that have come, if they have one.
func takeReceipt(t *loop.Task, args *wire.Parcel) loop.Source {
	last := len(args.Bodies) - 1
	if args.Value.Place == wire.Inline || last < 0 {
		return nil
	}
	ref := args.Bodies[last]
	args.Bodies = args.Bodies[:last]
	return t.Import(ref)
}
