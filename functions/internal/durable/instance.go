package durable

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/pages"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

const (
	wakingPages = 16 // go with the wake-up: all of a small database, and the roots of a large one
	drainPoll   = 2 * time.Millisecond
)

// instance is one life of an object.
type instance struct {
	at      host.Address
	waiting atomic.Int32 // events, for ready or gone
	ready   chan struct{}
	stale   chan struct{} // closed once it is to end, for cause
	cause   error
	staling sync.Once
	gone    chan struct{} // closed once another may take its place

	callers *tally                        // nil on a single machine
	pause   atomic.Pointer[chan struct{}] // set while it tries to move, and closed after

	// Set before ready is closed.
	db       *pages.Database
	exchange *host.Exchange
	version  string
	err      error // why it has no exchange
}

// retire ends the instance once it has answered the events that it has.
func (in *instance) retire(cause error) {
	in.staling.Do(func() {
		in.cause = cause
		close(in.stale)
	})
}

// await waits for a step in the instance's life, unless too many others are.
func (in *instance) await(ctx context.Context, step <-chan struct{}) error {
	defer in.waiting.Add(-1)
	if in.waiting.Add(1) > limits.Visits {
		return host.Overloaded()
	}
	select {
	case <-step:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// live wakes an object and stays with it to its end.
func (d *Directory) live(in *instance, name *string) {
	if in.err = d.wake(in, name); in.err != nil {
		defer close(in.ready) // last, so that a caller who tries again does not find this failure
		d.vacate(in)
		return
	}
	close(in.ready)
	d.attend(in)
	<-in.exchange.Settled()
	d.vacate(in)
}

// attend returns once an instance has ended.
func (d *Directory) attend(in *instance) {
	for x := in.exchange; ; {
		select {
		case node := <-in.callers.favourite():
			if !d.move(in, node) {
				continue
			}
		case <-x.Settled():
		case <-in.db.Lost():
			x.Reset(d.fault(in.at, pages.ErrFenced))
		case <-in.stale:
			drain(x, in.cause)
		case <-d.ctx.Done():
			drain(x, errStopping())
		}
		return
	}
}

func (d *Directory) wake(in *instance, name *string) error {
	if err := d.refusal(in.at); err != nil {
		return err
	}
	class, err := d.Class(d.ctx, in.at.Namespace)
	if err != nil {
		return err
	}
	var given string
	if name != nil {
		given = *name
	}
	if in.db, err = d.claim(in.at, given); err != nil {
		return err
	}
	head := in.db.Head()
	if name == nil && head.Name != "" {
		name = &head.Name
	}
	db := &database{claim: in.db, alarm: head.Alarm.Time, fault: func(err error) error { return d.fault(in.at, err) }}
	first, err := readPages(d.ctx, in.db, wire.PageRun{Count: wakingPages}) // unexplained, so that a seeker can try again
	if err != nil {
		return err
	}
	home := host.Residence{Address: in.at, Database: db, Scratch: d.Scratch.File(), Rosters: &d.rosters, Self: d.stub(in.at, name, 0)}
	if in.exchange, err = d.Pool.House(d.ctx, class.Version, class.Script, home, class.World, class.Load); err != nil {
		return err
	}
	in.version = class.Version
	in.exchange.Wake(&wire.Waking{
		Class: class.Name, Namespace: in.at.Namespace, ID: in.at.ID, Name: name,
		Stored: wire.Stored{Size: head.Size, Alarm: head.Alarm.Time}, Pages: first,
	})
	return nil
}

// drain ends an object once it has answered its events, or has had time to.
func drain(x *host.Exchange, cause error) {
	for deadline := time.Now().Add(limits.ObjectDrain); x.Answering() && time.Now().Before(deadline); {
		time.Sleep(drainPoll)
	}
	x.Reset(cause)
}
