package host

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

// receive handles frames until the runner dies, then fails its requests. It
// never waits for the runner or for I/O, so the two ends cannot deadlock.
func (r *Runner) receive(reap func() (reason string)) {
	go r.work()
	var err error
	for err == nil {
		var f wire.Frame
		if f, err = r.conn.Receive(); err == nil {
			err = r.dispatch(f)
		}
	}
	close(r.jobs)
	r.Retire()
	if errors.Is(err, wire.ErrMalformed) {
		r.Stop("the runner broke the protocol: " + err.Error())
	}
	r.Stop(reap())

	for _, x := range r.inFlight() {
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
	case f.Kind == wire.Log:
		return r.log(x, f)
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
	case wire.Holding:
		return r.hold(f.Payload)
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

// log takes a line of x, which is nil outside a request and after its end.
func (r *Runner) log(x *Exchange, f wire.Frame) error {
	var line wire.Line
	if err := wire.Decode(f.Payload, &line); err != nil {
		return err
	}
	line.Level = min(max(line.Level, slog.LevelDebug), slog.LevelError)
	if r.console.print(line.Level, "console", line.Text); x != nil {
		x.traceLine(f.ID, &line)
	}
	return nil
}

// hold notes the runner's footprint. One that lies is still held to its rlimit.
func (r *Runner) hold(payload []byte) error {
	var m wire.Footprint
	if err := wire.Decode(payload, &m); err != nil {
		return err
	}
	if m.Bytes < 0 || m.Bytes > maxFootprint {
		return violation("a footprint of %d bytes", m.Bytes)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err != nil {
		return nil // it has been stopped, and no longer counts
	}
	if m.Bytes > r.footprint {
		select {
		case r.grew <- struct{}{}:
		default:
		}
	}
	r.footprint = m.Bytes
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
	case wire.Extend:
		x.mu.Lock()
		defer x.mu.Unlock()
		x.extended = true
		return nil
	case wire.Reject, wire.Fail:
		return x.fail(f)
	case wire.Answer, wire.Refuse:
		return x.conclude(f)
	case wire.Rest:
		x.rest(f.ID)
		return nil
	case wire.Behalf:
		x.actFor(f.ID)
		return nil
	}
	switch {
	case f.Kind.IsPageCall():
		return x.queuePageCall(f)
	case f.Kind.IsSocket():
		return x.handleSocket(f)
	case f.Kind.IsCall():
		return x.beginCall(f)
	}
	return violation("unexpected kind %d", f.Kind)
}

func violation(format string, args ...any) error {
	return fmt.Errorf("%w: %s", wire.ErrMalformed, fmt.Sprintf(format, args...))
}
