package durable

import (
	"errors"

	"github.com/ledgestore/ledge/functions/internal/catalog"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/pages"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/kvstore"
)

func errUpdated() error  { return errReset("its code was updated") }
func errStopping() error { return errReset("the server is stopping") }

func errReset(because string) error {
	return &wire.Fault{Message: "Durable Object reset because " + because + ".", Retryable: true, Reset: true}
}

// fault words an error for a script. What concerns only the operator goes to the log.
func (d *Directory) fault(at host.Address, err error) error {
	if fault, ok := errors.AsType[*wire.Fault](err); ok {
		return fault
	}
	if failure, ok := errors.AsType[*host.ScriptError](err); ok {
		return &wire.Fault{Message: "the Durable Object's script does not start: " + failure.Reason}
	}
	switch _, elsewhere := d.misplaced(err); {
	case errors.Is(err, ErrNoClass), errors.Is(err, pages.ErrDropped):
		return &wire.Fault{Message: ErrNoClass.Error()}
	case errors.Is(err, invoke.ErrBusy):
		return &wire.Fault{Message: "Durable Object is overloaded. " + err.Error(), Overloaded: true}
	case errors.Is(err, pages.ErrFull):
		return &wire.Fault{Message: "Durable Object reset because its storage is full: " + err.Error(), Reset: true}
	case errors.Is(err, pages.ErrFenced):
		return errReset("another instance has taken its place")
	case errors.Is(err, kvstore.ErrUnavailable):
		return errReset("its node cannot reach the cluster's database")
	case elsewhere && !errors.Is(err, kvstore.ErrUnknown):
		return errReset("it has moved to another node")
	case errors.Is(err, catalog.ErrNoCode):
		return errUpdated()
	case errors.Is(err, host.ErrGone):
		return errReset("it ends as soon as it starts; the server's log has the cause")
	case d.ctx.Err() != nil:
		return errStopping()
	}
	d.Log.Error("a Durable Object failed", "object", storageID(at), "error", err)
	return errReset("of an internal error in its storage; the server's log has the cause")
}
