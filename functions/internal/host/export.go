package host

import (
	"context"
	"errors"
	"sync"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

// ErrStubBroken is the answer of a Stub that leads nowhere any more.
var ErrStubBroken = errors.New("the RPC stub is broken: the request or the object that made it is over")

// Stub is the right to call something that a script has exported. It has one
// holder, and takes only an InvokeEvent.
type Stub interface {
	Target

	// Release gives up the right, and may be called under any lock. Calls that
	// have been sent go on.
	Release()
}

// export is the Stub of something in a runner of this server.
type export struct {
	exchange *Exchange
	id       uint32
	loan     *loan
}

// claimExport needs the lock.
func (x *Exchange) claimExport(id uint32, tenant bool) (*export, error) {
	h, err := x.openStream(wire.Body{ID: id, Length: web.UnknownLength})
	if err != nil {
		return nil, err
	}
	return &export{exchange: x, id: id, loan: x.newLoan(h, tenant)}, nil
}

func (e *export) Release() { _ = e.loan.Close() } // it cannot fail

func (e *export) Visit(ctx context.Context, event Event) (wait func() error, err error) {
	x := e.exchange
	call, ok := event.(*InvokeEvent)
	if !ok || e.loan.over.Load() {
		return nil, ErrStubBroken
	}
	call.export = e.id

	x.mu.Lock()
	ctx = WithDepth(ctx, x.call.Depth) // or calls back and forth would seem to go ever deeper
	leave := x.occupy(x.call.Session)
	x.mu.Unlock()
	answer, err := x.Visit(ctx, call)
	if err != nil {
		if leave(); errors.Is(err, ErrGone) {
			err = ErrStubBroken
		}
		return nil, err
	}
	return func() error {
		defer leave()
		return answer()
	}, nil
}

// Open is Run for a call that begins a session. It returns the stub of the entrypoint.
func (x *Exchange) Open(method string) (Stub, error) {
	x.world.Spend(1, 0)
	x.mu.Lock()
	if x.answered = true; x.trace != nil {
		x.trace.Describe((&InvokeEvent{Path: []string{method}}).describe())
	}
	entry, err := x.claimExport(wire.EntryExport, true)
	x.mu.Unlock()
	if err != nil {
		return nil, err
	}
	_ = x.runner.conn.Send(wire.Open, x.id, x.traceMark(), new(x.entry())) // if the runner is gone, the call will say so
	return entry, nil
}

// heldStub is a Stub as the body of a handle.
type heldStub struct {
	stub   Stub
	unsent sync.WaitGroup // calls that have been prepared
}

func (h *heldStub) Visit(ctx context.Context, e Event) (wait func() error, err error) {
	defer h.unsent.Done()
	return h.stub.Visit(ctx, e)
}

func (*heldStub) Read([]byte) (int, error) { return 0, errors.New("an RPC stub has no bytes") }

// Close lets the calls go first that a script made just before its end, as a disposer does.
func (h *heldStub) Close() error {
	go func() {
		h.unsent.Wait()
		h.stub.Release()
	}()
	return nil
}
