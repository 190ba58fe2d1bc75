package host

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/tail"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// visits is an exchange's account of its visits, under its lock.
type visits struct {
	open    map[uint32]*visit
	order   list.List // of those open, the latest last
	lastID  uint32
	behalf  uint32 // as the runner last said
	awaited int    // those open whose visitors are still there
	resting bool   // the runner says that the object has nothing to do
}

// latest returns the open visit that began last, or nil. What an object does
// for no visit in particular is put down to it.
func (all *visits) latest() *visit {
	if last := all.order.Back(); last != nil {
		return last.Value.(*visit)
	}
	return nil
}

// depth returns how many scripts are waiting on the calls that an object makes now.
func (all *visits) depth() int {
	v := all.latest()
	if all.behalf != 0 {
		v = all.open[all.behalf]
	}
	return cmp.Or(v, &visit{}).depth
}

// actFor notes whose calls come next, so that concurrent visits do not add to each other's depth.
func (x *Exchange) actFor(id uint32) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.visits.behalf = id; x.resident != nil {
		x.call.Depth = x.visits.depth()
	}
}

type visit struct {
	place     *list.Element
	depth     int // how many scripts are waiting on it
	id        uint32
	event     Event
	trace     *tail.Recorder
	body      uint32     // a handle that perishes once the visit is over
	done      chan error // receives exactly one
	abandoned bool
}

// Visit sends an event into the exchange.
func (x *Exchange) Visit(ctx context.Context, e Event) (wait func() error, err error) {
	x.visiting.Lock() // so that the runner sees the numbers rise
	defer x.visiting.Unlock()
	v, err := x.beginVisit(ctx, e)
	if err != nil {
		return nil, err
	}
	kind, m := e.frame(x)
	if err := x.runner.conn.Send(kind, x.id, v.id, m); errors.Is(err, wire.ErrTooLarge) {
		x.mu.Lock()
		x.closeVisit(v, err)
		x.mu.Unlock()
	} // after any other error the runner dies, which ends the exchange
	return func() error { return x.await(ctx, v) }, nil
}

func (x *Exchange) beginVisit(ctx context.Context, e Event) (*visit, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	all := &x.visits
	switch {
	case x.ended:
		return nil, ErrGone
	case all.awaited >= limits.Visits || len(all.open) >= 4*limits.Visits:
		return nil, Overloaded()
	case all.open == nil:
		all.open = map[uint32]*visit{}
	}
	v := &visit{id: (all.lastID | wire.Traced) + 1, event: e, done: make(chan error, 1)}
	if v.id == 0 { // it has wrapped, and zero is no visit
		v.id = wire.Traced + 1
	}
	if x.resident != nil {
		x.topUp()
		x.world.Spend(1, 0)
		v.depth, _ = ctx.Value(depthKey{}).(int)
		x.call.Depth = v.depth
		if v.trace = x.world.Record(&x.call); v.trace != nil {
			v.id |= wire.Traced
		}
	}
	all.open[v.id], all.lastID, all.resting = v, v.id, false
	if v.place = all.order.PushBack(v); x.resident != nil {
		x.call.Depth = all.depth()
	}
	all.awaited++
	x.lastActive.Store(time.Now().UnixNano())
	return v, nil
}

// await leaves a visit open if its visitor goes, since the script carries on.
func (x *Exchange) await(ctx context.Context, v *visit) error {
	select {
	case err := <-v.done:
		return err
	case <-ctx.Done():
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.visits.open[v.id] != v {
		return <-v.done
	}
	v.abandoned = true
	x.visits.awaited--
	return context.Cause(ctx)
}

// conclude takes the Answer to a visit, or its refusal.
func (x *Exchange) conclude(f wire.Frame) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	v := x.visits.open[f.ID]
	switch {
	case x.ended:
		return nil
	case v == nil:
		return violation("visit %d is not open", f.ID)
	case f.Kind == wire.Refuse:
		fault := new(wire.Fault)
		if err := wire.Decode(f.Payload, fault); err != nil {
			return err
		}
		fault.Name, fault.Message = clip(fault.Name), clip(fault.Message)
		x.closeVisit(v, fault)
		return nil
	}
	err := v.event.accept(x, f.Payload)
	if errors.Is(err, wire.ErrMalformed) {
		return err
	}
	if x.closeVisit(v, err); v.abandoned && err == nil {
		go v.event.discard() // which may need the lock
	}
	return nil
}

func (x *Exchange) closeVisit(v *visit, err error) {
	all := &x.visits
	if all.open[v.id] != v {
		return
	}
	if delete(all.open, v.id); !v.abandoned {
		all.awaited--
	}
	x.neglect(v.body)
	if all.order.Remove(v.place); x.resident != nil {
		x.call.Depth = all.depth()
	}
	if v.trace != nil {
		v.trace.Describe(v.event.describe())
		traceError(v.trace, err)
		v.trace.Finish()
	}
	x.lastActive.Store(time.Now().UnixNano())
	v.done <- asFault(err, x.resident != nil && x.ended)
}

func (x *Exchange) endVisits(cause error) {
	if cause == nil {
		cause = errors.New("the request or object that was called ended without an answer")
	}
	for _, v := range x.visits.open {
		x.closeVisit(v, cause)
	}
}

// asFault keeps a script's failure from passing for its visitor's own.
func asFault(err error, reset bool) error {
	if failure, blamed := errors.AsType[*ScriptError](err); blamed {
		return cmp.Or(failure.fault, &wire.Fault{Message: failure.Reason, Reset: reset})
	}
	return err
}
