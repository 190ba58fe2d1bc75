package rpc

import (
	"fmt"
	"sync"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

// inlineBodies is how many of a parcel's bodies may travel with it, so that it fits a frame.
const inlineBodies = 8

// ledger is a task's account of what it has given out and of what it has forgotten.
type ledger struct {
	exports map[uint32]*exported

	mu        sync.Mutex
	forgotten []*capability // a share of each, by a stub that has been collected
}

type ledgerKey struct{}

func ledgerOf(t *loop.Task) *ledger {
	l, ok := t.Local(ledgerKey{}).(*ledger)
	if !ok {
		l = &ledger{exports: map[uint32]*exported{}}
		t.SetLocal(ledgerKey{}, l)
		t.OnEnd(func() { clear(l.exports) })
	}
	return l
}

// forget is called by the garbage collector, on a goroutine of its own.
func (l *ledger) forget(c *capability) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.forgotten = append(l.forgotten, c)
}

func (l *ledger) sweep() {
	l.mu.Lock()
	forgotten := l.forgotten
	l.forgotten = nil
	l.mu.Unlock()
	for _, c := range forgotten {
		c.release()
	}
}

// exported is a share that the server holds, as a stream that it never pulls.
type exported struct {
	capability *capability
	section    *loop.Section
	ledger     *ledger
	id         uint32
}

func (*exported) Length() int64         { return web.UnknownLength }
func (*exported) Read(func(wire.Chunk)) {}

func (e *exported) Cancel() {
	delete(e.ledger.exports, e.id)
	e.capability.release()
}

func (*API) export(t *loop.Task, c *capability) wire.Body {
	e := &exported{capability: c, section: t.Section(), ledger: ledgerOf(t)}
	ref, _ := t.Export(e) // only a body that is in the server can fail
	e.id, e.ledger.exports[ref.ID] = ref.ID, e
	return ref
}

// streamed hides that a source is in memory.
type streamed struct{ loop.Source }

// send hands a parcel's parts over to the server: all of them, or if it fails none.
func (a *API) send(t *loop.Task, p *parcel, m *wire.Parcel) (err error) {
	if p.broken != nil {
		return p.broken
	}
	m.Bodies = make([]wire.Body, len(p.bodies))
	for i, body := range p.bodies {
		if loop.InServer(body) {
			if m.Bodies[i], err = t.Export(body); err != nil {
				return err
			}
		}
	}
	for i, body := range p.bodies {
		if loop.InServer(body) {
			continue
		}
		if i >= inlineBodies {
			body = streamed{body}
		}
		m.Bodies[i], _ = t.Export(body) // as in export
	}
	for _, c := range p.stubs {
		m.Stubs = append(m.Stubs, a.export(t, c))
	}
	m.Value, err = t.Export(loop.Bytes(p.data))
	return err
}

// receive passes done a parcel from the server, once its value has come.
func (a *API) receive(t *loop.Task, m *wire.Parcel, done func(*parcel)) {
	p := &parcel{data: m.Value.Data}
	for _, ref := range m.Bodies {
		p.bodies = append(p.bodies, t.Import(ref))
	}
	for _, ref := range m.Stubs {
		far := &line{api: a, task: t, to: wire.RemoteCall{Invocation: wire.Invocation{Export: ref.ID}}}
		p.stubs = append(p.stubs, &capability{callee: far.invoke, free: t.Import(ref).Cancel, shares: 1, holder: ledgerOf(t)})
	}
	switch {
	case m.Value.Place != wire.InServer:
		done(p)
	case m.Value.Length < 0 || m.Value.Length > limits.RPCBytes:
		t.Import(m.Value).Cancel()
		p.broken = fmt.Errorf("it is larger than %d MiB", limits.RPCBytes>>20)
		done(p)
	default:
		loop.ReadAll(t.Import(m.Value), func(data []byte, err error) {
			p.data, p.broken = data, err
			done(p)
		})
	}
}
