package durable

import (
	"context"
	"net"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/remote"
)

const (
	service = "objects"

	farewell = time.Second // for the last answers to reach other nodes, at a stop
)

func (d *Directory) serve(_ context.Context, conn net.Conn) {
	d.guests.Add(1)
	defer d.guests.Add(-1)
	remote.Serve(conn, func(call remote.Call) host.Target {
		return guest{d.stub(call.Address, call.Name, call.Depth), call.From}
	})
}

// guest is the way in for another node's event, which is never passed on.
type guest struct {
	*stub
	from string
}

func (g guest) Visit(ctx context.Context, e host.Event) (wait func() error, err error) {
	wait, err = g.visit(ctx, e, g.from)
	if node, elsewhere := g.directory.misplaced(err); elsewhere || err != nil && g.directory.ctx.Err() != nil {
		return nil, &remote.DeclinedError{Node: node}
	}
	return wait, g.explain(ctx, err)
}

// dismissGuests ends the links of other nodes, once every object has ended.
func (d *Directory) dismissGuests() {
	d.releaseParked(true)
	for deadline := time.Now().Add(farewell); d.guests.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(drainPoll)
	}
	d.hangUp()
}
