package scenario

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/bench/internal/wire"
)

const socketsPerObject = 100

// noteFamily notes the memory of the server and its runners together.
func (r *run) noteFamily(stage string) error {
	share, shared := r.server.Process().FamilyShare()
	anonymous, err := r.server.Process().FamilyAnonymous()
	r.note(stage, float64(share)/mib, "MiB of PSS, with the runners")
	r.note(stage, float64(anonymous)/mib, "MiB anonymous, with the runners")
	return errors.Join(shared, err)
}

// sockets measures WebSockets that objects have accepted, and then proves that each works.
func (r *run) sockets(ctx context.Context) error {
	if err := errors.Join(r.deployObjects(ctx), r.noteFamily("no sockets")); err != nil {
		return err
	}
	sockets := make([]*wire.Socket, r.objects)
	each := func(step func(n int) error) error {
		var group errgroup.Group
		group.SetLimit(r.connections)
		for n := range sockets {
			group.Go(func() error { return step(n) })
		}
		return group.Wait()
	}
	dialed := each(func(n int) (err error) {
		address := scriptURL(r.server, "objects").JoinPath("socket", strconv.Itoa(n/socketsPerObject))
		sockets[n], err = wire.DialSocket(ctx, r.server.URL, address, time.Now().Add(objectsTimeout))
		return err
	})
	for _, socket := range sockets {
		if socket != nil {
			defer socket.Close()
		}
	}
	if dialed != nil {
		return dialed
	}
	time.Sleep(idleWatch)
	if err := r.noteFamily(fmt.Sprintf("%d idle sockets", r.objects)); err != nil {
		return err
	}
	return each(func(n int) error { return sockets[n].Echo(strconv.Itoa(n)) })
}

// sleepers has many objects store a value each, and watches memory as their number grows.
func (r *run) sleepers(ctx context.Context) error {
	if err := errors.Join(r.deployObjects(ctx), r.atRest(ctx, "no objects, restarted")); err != nil {
		return err
	}
	made := 0
	for _, total := range []int{r.objects / 10, r.objects / 2, r.objects} {
		began := time.Now()
		err := r.spread(ctx, r.connections, total-made, func(conn *wire.Conn, n int) error {
			return conn.Do(r.call("1", "increment", "sleeper-"+strconv.Itoa(made+n), 0))
		})
		if err != nil {
			return err
		}
		stage := fmt.Sprintf("%d objects", total)
		r.note(stage, float64(total-made)/time.Since(began).Seconds(), "made a second")
		if made, err = total, r.noteFamily(stage); err != nil {
			return err
		}
	}
	if err := r.atRest(ctx, fmt.Sprintf("%d objects, restarted", r.objects)); err != nil {
		return err
	}
	sample, _ := r.tenth()
	return r.spread(ctx, r.connections, len(sample), func(conn *wire.Conn, n int) error {
		return conn.Do(r.call("2", "increment", "sleeper-"+strconv.Itoa(sample[n]), 0))
	})
}
