package scenario

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/wire"
	"github.com/ledgestore/ledge/internal/slowlink"
)

const (
	farRoundTrip = 150 * time.Millisecond
	farPasses    = 200 // over each warm key
	farFileBytes = 64 << 10
	farChanges   = 10
	farPatience  = time.Minute // for a change to arrive
)

// far times an edge node that is a long way from the rest of its cluster.
func (r *run) far(ctx context.Context) (err error) {
	link := slowlink.New()
	defer link.Close()
	link.SetRoundTrip(farRoundTrip)
	cluster, err := target.StartCluster(r.server)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	core, edge, err := cluster.JoinAcross(ctx, link)
	if err != nil {
		return err
	}
	r.note("start of the edge node", edge.Ready.Seconds(), "s")
	if err := deployReader(ctx, core); err != nil {
		return err
	}
	for _, step := range []func(ctx context.Context, core, edge *target.Local) error{r.farKV, r.farFiles, r.farChanges} {
		if err := step(ctx, core, edge); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) farKV(ctx context.Context, _, edge *target.Local) error {
	kv, err := r.kvRequests(edge)
	if err != nil {
		return err
	}
	return r.timeStages(ctx, []stage{
		{"KV write over HTTP", kv.api, kv.writes, 1},
		{"KV first read from a script", edge.URL, kv.scripted, 1},
		{"KV warm read from a script", edge.URL, kv.scripted, farPasses},
		{"KV warm read over HTTP", kv.api, kv.direct, farPasses},
	})
}

func (r *run) farFiles(ctx context.Context, core, edge *target.Local) error {
	bucket, err := core.NewBucket(ctx)
	if err != nil {
		return err
	}
	if _, err := core.Run(ctx, "bucket", "public", bucket.Name); err != nil {
		return err
	}
	var gets []wire.Request
	for _, n := range r.numbers {
		name, content := strconv.Itoa(n)+".bin", randomText(farFileBytes)
		if err := bucket.Put(ctx, name, content); err != nil {
			return err
		}
		get := wire.Plain(http.MethodGet, &url.URL{Host: bucket.Name + ".web.localhost", Path: "/" + name}, "", nil)
		gets = append(gets, get.Wanting(wire.DigestOf(content)))
	}
	if _, err := edge.Run(ctx, "kv", "list", "bench"); err != nil { // a strong read, after which it knows of the files
		return err
	}
	return r.timeStages(ctx, []stage{
		{"public 64 KiB file, first read", edge.URL, gets, 1},
		{"public 64 KiB file, cached", edge.URL, gets, farPasses},
	})
}

// farChanges times how long after a write on the core node the edge node has it.
func (r *run) farChanges(ctx context.Context, core, edge *target.Local) error {
	ctx, cancel := context.WithTimeout(ctx, farPatience)
	defer cancel()
	var longest time.Duration
	for range farChanges {
		value := randomText(r.objectBytes)
		if _, err := core.Run(ctx, "kv", "put", "bench", "0", string(value)); err != nil {
			return err
		}
		written := time.Now()
		get := wire.Plain(http.MethodGet, scriptURL(edge, "reader").JoinPath("0"), "", nil)
		for {
			_, err := timeEach(ctx, edge.URL, []wire.Request{get.Wanting(wire.DigestOf(value))}, 1)
			if err == nil {
				break
			}
			if ctx.Err() != nil {
				return fmt.Errorf("wait for a change to reach the edge node: %w", err)
			}
			time.Sleep(5 * time.Millisecond)
		}
		longest = max(longest, time.Since(written))
	}
	r.note("KV write on the core node, until read at the edge", longest.Seconds()*1000, "ms at most")
	return nil
}
