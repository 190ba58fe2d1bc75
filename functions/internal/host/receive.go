package host

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

// receive handles frames until the runner dies, then fails its requests. It
// never waits for the runner or for I/O, so the two ends cannot deadlock.
func (r *Runner) receive() {
	var err error
	for err == nil {
		var f wire.Frame
		if f, err = r.conn.Receive(); err == nil {
			err = r.dispatch(f)
		}
	}
	r.Retire()
	if errors.Is(err, wire.ErrMalformed) {
		r.Stop("the runner broke the protocol: " + err.Error())
	}
	r.Stop(r.process.reap())

	r.mu.Lock()
	exchanges := slices.Collect(maps.Values(r.exchanges))
	r.mu.Unlock()
	for _, x := range exchanges {
		x.end(r.err)
	}
	close(r.gone)
}

func (r *Runner) dispatch(f wire.Frame) error {
	r.mu.Lock()
	r.missedPings = 0
	x, issued := r.exchanges[f.Request], f.Request <= r.lastRequest
	r.mu.Unlock()

	switch {
	case f.Request == 0:
		return r.handle(f)
	case x != nil:
		return x.handle(f)
	case issued:
		return nil // it crossed with the request's Abort
	}
	return violation("request %d was never sent", f.Request)
}

// handle takes a frame about the runner as a whole.
func (r *Runner) handle(f wire.Frame) error {
	switch f.Kind {
	case wire.Log:
		return r.console.receive(f.Payload)
	case wire.Spent:
		return r.spend(f.Payload)
	case wire.Fatal:
		var reason wire.Text
		if err := wire.Decode(f.Payload, &reason); err != nil {
			return err
		}
		r.Stop(reason.Text)
		return nil
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case f.Kind == wire.Ready && !r.started:
		r.started, r.lastUsed = true, time.Now()
		close(r.ready)
	case f.Kind == wire.Alive, f.Kind == wire.Busy:
		r.busy = f.Kind == wire.Busy
	case f.Kind == wire.Retire:
		r.retired = true
	default:
		return violation("unexpected kind %d", f.Kind)
	}
	return nil
}

// spend meters a turn. Starting is free, since the script does not choose how
// often that happens.
func (r *Runner) spend(payload []byte) error {
	var cost wire.Cost
	if err := wire.Decode(payload, &cost); err != nil {
		return err
	}
	if cost.CPU < 0 || cost.CPU > maxTurnCPU {
		return violation("a turn of %v", cost.CPU)
	}
	r.mu.Lock()
	world := r.world
	r.mu.Unlock()
	if world != nil { // there has been a request
		world.Spend(0, cost.CPU)
	}
	return nil
}

// handle takes a frame about one request.
func (x *Exchange) handle(f wire.Frame) error {
	switch f.Kind {
	case wire.Respond:
		return x.respond(f.Payload)
	case wire.Push:
		return x.push(f)
	case wire.Done:
		x.end(nil)
		return nil
	case wire.Fail:
		var m wire.Failure
		if err := wire.Decode(f.Payload, &m); err != nil {
			return err
		}
		failure := failed(m.Reason)
		failure.passThrough, failure.cause = m.PassThrough, x.lastIOError()
		x.end(failure)
		return nil
	}
	if !f.Kind.IsCall() {
		return violation("unexpected kind %d", f.Kind)
	}
	return x.beginCall(f)
}

func violation(format string, args ...any) error {
	return fmt.Errorf("%w: %s", wire.ErrMalformed, fmt.Sprintf(format, args...))
}
