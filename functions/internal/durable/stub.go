package durable

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/pages"
	"github.com/ledgestore/ledge/kvstore"
)

// maxAttempts bounds the instances that may end just as an event reaches them.
const maxAttempts = 8

// stub is the way to an object on this node. It is plain data, and holds nothing of the object's.
type stub struct {
	directory *Directory
	at        host.Address
	name      *string
	depth     int
}

// Stub returns the way to an object, for a caller that depth scripts are waiting
// on. name is what its id was made from, or nil.
func (d *Directory) Stub(at host.Address, name *string, depth int) host.Target {
	if d.Cluster != nil {
		return seeker{d.stub(at, name, depth)}
	}
	return d.stub(at, name, depth)
}

func (d *Directory) stub(at host.Address, name *string, depth int) *stub {
	s := &stub{directory: d, at: at, depth: depth}
	if name != nil && len(*name) <= limits.ObjectNameBytes {
		s.name = new(strings.Clone(*name)) // which would otherwise pin the frame that it came in
	}
	return s
}

// Visit wakes the object if need be. Its errors are fit for a script to see.
func (s *stub) Visit(ctx context.Context, e host.Event) (wait func() error, err error) {
	wait, err = s.visit(ctx, e, "")
	return wait, s.explain(ctx, err)
}

// visit counts the event for the node that it came from, or with "" for this one.
// If it fails, the event is untouched.
func (s *stub) visit(ctx context.Context, e host.Event, from string) (wait func() error, err error) {
	d := s.directory
	ctx = host.WithDepth(ctx, s.depth)
	err = d.reach(ctx, s.at, s.name, func(in *instance) (err error) {
		if wait, err = in.exchange.Visit(ctx, e); err == nil && in.callers != nil {
			in.callers.count(from, d.Now())
		}
		return err
	})
	return wait, err
}

func (s *stub) explain(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return s.directory.fault(s.at, err)
}

// reach calls use with an instance of the live version, and with its successor if
// use returns host.ErrGone.
func (d *Directory) reach(ctx context.Context, at host.Address, name *string, use func(*instance) error) error {
	for attempt := 1; ; attempt++ {
		in, err := d.occupant(at, func(in *instance) { d.live(in, name) })
		if err != nil {
			return err
		}
		if err = d.enter(ctx, in); err == nil {
			err = use(in)
		}
		if !errors.Is(err, host.ErrGone) || attempt == maxAttempts {
			return err
		}
		if err := in.await(ctx, in.gone); err != nil {
			return err
		}
	}
}

// enter waits for an instance to wake. The class is read after that, so it is
// never older than the instance's.
func (d *Directory) enter(ctx context.Context, in *instance) error {
	if err := in.await(ctx, in.ready); err != nil {
		return err
	}
	if in.err != nil {
		return in.err
	}
	if pause := in.pause.Load(); pause != nil {
		if err := in.await(ctx, *pause); err != nil {
			return err
		}
	}
	ctx = d.fromNow(ctx)
	class, err := d.Class(ctx, in.at.Namespace)
	if err != nil {
		return err
	}
	if class.Version != in.version {
		in.retire(errUpdated())
	}
	if closed(in.stale) {
		return host.ErrGone
	}
	if err = in.db.Confirm(ctx); errors.Is(err, pages.ErrFenced) {
		in.exchange.Reset(d.fault(in.at, err))
		return host.ErrGone
	}
	return err
}

// fromNow lets the cached reads under ctx share one question to a cluster's database.
func (d *Directory) fromNow(ctx context.Context) context.Context {
	if d.Cluster == nil {
		return ctx
	}
	return kvstore.AsOf(ctx, time.Now())
}
