package scenario

import (
	"cmp"
	"context"
	_ "embed" // for the Worker
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/bench/internal/wire"
)

const (
	objectsTimeout = time.Hour
	objectsConfig  = `{
	"name": "objects", "main": "objects.ts",
	"durable_objects": {"bindings": [{"name": "SUBJECT", "class_name": "Subject"}]},
	"migrations": [{"tag": "v1", "new_sqlite_classes": ["Subject"]}]
}`
)

//go:embed objects.ts
var objectsScript string

func (r *run) deployObjects(ctx context.Context) error {
	return r.server.Deploy(ctx, map[string]string{"wrangler.json": objectsConfig, "objects.ts": objectsScript}, ".")
}

// call returns a request for a method of an object, which must answer want unless that is empty.
func (r *run) call(want, method, object string, argument int) *wire.Request {
	request := wire.Plain(http.MethodGet, scriptURL(r.server, "objects").JoinPath(method, object, strconv.Itoa(argument)), "", nil)
	if want != "" {
		request = request.Wanting(wire.DigestOf([]byte(want)))
	}
	return &request
}

// spread runs step for each number below count, on so many connections at once.
func (r *run) spread(ctx context.Context, connections, count int, step func(conn *wire.Conn, n int) error) error {
	var taken atomic.Int64
	group, running := errgroup.WithContext(ctx)
	for range connections {
		group.Go(func() error {
			conn, err := wire.Dial(ctx, r.server.URL, time.Now().Add(objectsTimeout))
			if err != nil {
				return err
			}
			defer conn.Close()
			for n := int(taken.Add(1) - 1); n < count && err == nil && running.Err() == nil; n = int(taken.Add(1) - 1) {
				err = step(conn, n)
			}
			return err
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// counter increments one object through a Worker, and requires every number exactly once.
func (r *run) counter(ctx context.Context) error {
	if err := r.deployObjects(ctx); err != nil {
		return err
	}
	increment := r.call("", "increment", "counter", 0)
	numbers, times := make([]int, r.objects), make([]time.Duration, r.objects)
	began := time.Now()
	err := r.spread(ctx, r.connections, r.objects, func(conn *wire.Conn, n int) error {
		sent := time.Now()
		answer, err := conn.Fetch(increment)
		if times[n] = time.Since(sent); err == nil {
			numbers[n], err = strconv.Atoi(string(answer))
		}
		return err
	})
	took := time.Since(began)
	if err != nil {
		return err
	}
	slices.Sort(numbers)
	for i, number := range numbers {
		if number != i+1 {
			return fmt.Errorf("the counter gave %d in place of %d", number, i+1)
		}
	}
	slices.Sort(times)
	r.note("increments", float64(r.objects)/took.Seconds(), "a second")
	r.noteLatency("increments", times)
	return nil
}
