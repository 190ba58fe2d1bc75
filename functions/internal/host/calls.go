package host

import (
	"context"
	"errors"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// A host call has two halves. The first runs under the exchange's lock, in the
// order the script made its calls: it checks the arguments and claims what the
// call needs. It returns the second, a job, which does the I/O in a goroutine.
// An error from either is thrown in the script, unless it is wire.ErrMalformed.
type job func() (wire.Message, error)

func (x *Exchange) prepare(f wire.Frame) (job, error) {
	switch f.Kind {
	case wire.CallRead:
		return x.prepareRead(f.Payload)
	case wire.CallCancel:
		return x.prepareCancel(f.Payload)
	case wire.CallFetch:
		return x.prepareFetch(f.Payload)
	case wire.CallAbortFetch:
		return x.prepareAbortFetch(f.Payload)
	case wire.CallBinding:
		return x.prepareOperation(f.Payload)
	case wire.CallInvoke:
		return x.prepareInvoke(f.Payload)
	case wire.CallReadScratch, wire.CallWriteScratch, wire.CallClearScratch:
		return x.prepareScratch(f)
	case wire.CallRoster:
		return x.prepareRoster(f.Payload)
	}
	if f.Kind.IsTCP() {
		return x.prepareTCP(f)
	}
	return nil, violation("unknown call %d", f.Kind)
}

func (x *Exchange) beginCall(f wire.Frame) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.ended {
		return nil
	}
	if int(x.calls.Load()) >= x.mostCalls() {
		return violation("too many calls in progress")
	}
	x.visits.resting = false
	work, err := x.prepare(f)
	if errors.Is(err, wire.ErrMalformed) {
		return err
	}
	if err != nil {
		work = func() (wire.Message, error) { return nil, err }
	}
	place := x.lines.taken()
	x.calls.Add(1)
	x.runner.begin(func() {
		x.reply(f.ID, work)
		x.lastActive.Store(time.Now().UnixNano())
		x.calls.Add(-1)
		place.leave()
	})
	return nil
}

// mostCalls bounds the calls in progress. The runner keeps to a lane of calls with
// bodies, one of reads and one of calls to objects, and may be waiting to read and
// to write each socket that it holds. A call still counts here while its reply is
// being queued, when the next may already have come.
func (x *Exchange) mostCalls() int {
	lane := limits.HostCalls
	if x.resident != nil {
		lane = limits.ObjectCalls
	}
	return 2 * (2*lane + limits.ObjectCalls + 2*x.mostHandles)
}

// begin runs fn in the background, if it can on a goroutine whose stack has
// already grown to the depth of the store, which takes longer than a quick read.
func (r *Runner) begin(fn func()) {
	select {
	case r.jobs <- fn:
	default:
		go fn()
	}
}

func (r *Runner) work() {
	for fn := range r.jobs {
		fn()
	}
}

// reply does a call's work and answers it. That fails only if the runner is gone.
func (x *Exchange) reply(id uint32, work job) {
	conn := x.runner.conn
	result, err := work()
	if err == nil {
		err = conn.Send(wire.Return, x.id, id, result)
	}
	if fault, ok := errors.AsType[*wire.Fault](err); ok {
		_ = conn.Send(wire.Refused, x.id, id, fault)
	} else if err != nil {
		_ = conn.Send(wire.Throw, x.id, id, &wire.Text{Text: clip(err.Error())})
	}
}

// callContext is cancelled if the exchange ends before finished is called. It is
// spared after that, since a body that the call opened may outlive the exchange.
func (x *Exchange) callContext() (ctx context.Context, finished func() bool) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(x.ctx))
	return ctx, context.AfterFunc(x.ctx, cancel)
}

func (x *Exchange) noteIOError(err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.ioErr = err
}
