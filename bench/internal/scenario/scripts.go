package scenario

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/wire"
)

const (
	coldStarts = 50                    // fewer than the runners that a server keeps
	startGap   = 50 * time.Millisecond // in which the pool replaces the spare that was taken
	idleWatch  = time.Second
)

// scripts measures what scripts cost: unused, at their first request, idle, and streaming.
func (r *run) scripts(ctx context.Context) error {
	if err := r.atRest(ctx, "no scripts"); err != nil {
		return err
	}
	for _, n := range r.numbers {
		code := fmt.Sprintf(`export default { fetch: () => new Response(%q) };`, scriptName(n))
		if err := r.server.Deploy(ctx, map[string]string{"main.js": code}, "main.js", "--name", scriptName(n)); err != nil {
			return err
		}
	}
	if err := r.atRest(ctx, fmt.Sprintf("%d unused scripts", r.objects)); err != nil {
		return err
	}
	if err := r.startCold(ctx); err != nil {
		return err
	}
	return r.stream(ctx)
}

func scriptName(n int) string { return fmt.Sprintf("script-%d", n) }

// atRest restarts the server, and notes what it uses while nothing is asked of it.
func (r *run) atRest(ctx context.Context, stage string) error {
	if err := r.server.Restart(ctx); err != nil {
		return err
	}
	time.Sleep(startGap)
	server := r.server.Process()
	before, early := server.CPU()
	time.Sleep(idleWatch)
	after, late := server.CPU()
	memory, err := server.Memory()
	r.note(stage, float64(memory.Anonymous)/mib, "MiB anonymous")
	r.note(stage, 100*float64(after-before)/float64(idleWatch), "% of a processor")
	r.note(stage, float64(len(server.Children())), "runners")
	return errors.Join(early, late, err)
}

func (r *run) startCold(ctx context.Context) error {
	var times []time.Duration
	for _, n := range r.numbers[:min(coldStarts, r.objects)] {
		time.Sleep(startGap)
		get := wire.Plain(http.MethodGet, scriptURL(r.server, scriptName(n)), "", nil)
		took, err := timeEach(ctx, r.server.URL, []wire.Request{get.Wanting(wire.DigestOf([]byte(scriptName(n))))}, 1)
		if err != nil {
			return fmt.Errorf("cold start: %w", err)
		}
		times = append(times, took...)
	}
	slices.Sort(times)
	r.noteLatency("cold start", times)

	time.Sleep(idleWatch)
	var shares []int64
	for _, runner := range r.server.Process().Children() {
		share, err := runner.Share()
		if err != nil {
			return err
		}
		shares = append(shares, share)
	}
	if len(shares) < len(times) {
		return fmt.Errorf("%d scripts have only %d runners", len(times), len(shares))
	}
	slices.Sort(shares)
	r.note("idle runner", float64(shares[len(shares)/2])/1e6, "MB of PSS")
	return nil
}

func scriptURL(server *target.Local, name string) *url.URL {
	return &url.URL{Scheme: "http", Host: name + ".fn.localhost:" + server.URL.Port(), Path: "/"}
}
