package remote

import (
	"context"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/internal/wire"
)

func (l *link) writeParcel(w *wire.Writer, p *host.Parcel) {
	l.writePayload(w, p.Value)
	w.Int(int64(len(p.Bodies)))
	for _, payload := range p.Bodies {
		l.writePayload(w, payload)
	}
	w.Int(int64(len(p.Stubs)))
	for _, stub := range p.Stubs {
		lent := &lentStub{link: l, id: l.newID(), stub: stub}
		l.add(lent.id, lent)
		w.Uint(lent.id)
	}
}

func (l *link) readParcel(f *frame) host.Parcel {
	p := host.Parcel{Value: l.readPayload(f)}
	for range f.Count() {
		p.Bodies = append(p.Bodies, l.readPayload(f))
	}
	for range f.Count() {
		stub := &borrowedStub{link: l, id: f.Uint()}
		l.add(stub.id, stub)
		p.Stubs = append(p.Stubs, stub)
	}
	return p
}

func (l *link) writePayload(w *wire.Writer, p host.Payload) {
	w.Bytes(p.Data)
	l.writeBody(w, p.Body, p.Length)
}

func (l *link) readPayload(f *frame) host.Payload {
	p := host.Payload{Data: f.Bytes()}
	p.Body, p.Length = l.readBody(f)
	return p
}

// lentStub is a stub that the other side may call.
type lentStub struct {
	link *link
	id   uint64
	stub host.Stub
}

func (s *lentStub) take(*frame) {
	if s.link.drop(s.id) {
		s.cut()
	}
}

func (s *lentStub) cut() { s.stub.Release() }

// borrowedStub is the host.Stub of something on the other side.
type borrowedStub struct {
	link *link
	id   uint64
}

func (s *borrowedStub) Visit(ctx context.Context, e host.Event) (wait func() error, err error) {
	if _, ok := e.(*host.InvokeEvent); !ok || s.link.part(s.id) == nil {
		return nil, host.ErrStubBroken
	}
	return s.link.ask(s.id, nil, e).begin(ctx)
}

func (s *borrowedStub) Release()  { s.link.release(s.id) }
func (*borrowedStub) take(*frame) {}
func (*borrowedStub) cut()        {}
