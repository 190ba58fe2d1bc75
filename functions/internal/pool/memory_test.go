package pool

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

// hoard calls a script that keeps some MiB, and then answers or waits for good.
func hoard(ctx context.Context, p *Pool, script, mebibytes, then string) error {
	call := invoke.Call{Script: script, Request: &web.Request{Method: then}}
	_, err := p.Run(ctx, script, call, emptyWorld{}, func(context.Context) (host.Program, error) {
		code := `({default: {fetch(r) {
			globalThis.kept ??= new Uint8Array(` + mebibytes + ` << 20);
			while (r.method == "OVERRUN");
			return r.method == "WAIT" ? new Promise(r => setTimeout(r, 1e9)) : new Response() }}})`
		return host.Program{Script: script, Code: bundle.ExportHook + code, CPU: 200 * time.Millisecond}, nil
	})
	return err
}

func (p *Pool) status(script string) (all []host.Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if v := p.versions[script]; v != nil {
		for _, r := range v.runners {
			all = append(all, r.Status())
		}
	}
	return all
}

func (p *Pool) awaitStatus(script string, want func(host.Status) bool) {
	for all := p.status(script); len(all) == 0 || !want(all[len(all)-1]); all = p.status(script) {
		time.Sleep(time.Millisecond)
	}
}

func TestRunnersShareABudgetOfMemory(t *testing.T) {
	p, err := New(8, 120<<20, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	wait := func(script, mebibytes string) <-chan error {
		result := make(chan error, 1)
		go func() { result <- hoard(t.Context(), p, script, mebibytes, "WAIT") }()
		return result
	}
	holding := func(s host.Status) bool { return s.Footprint > 0 }

	if err := hoard(t.Context(), p, "idle", "30", "GET"); err != nil {
		t.Fatal(err)
	}
	large := wait("large", "60")
	p.awaitStatus("large", holding)
	small := wait("small", "30")
	p.awaitStatus("small", holding)
	if p.relieve(); len(large)+len(small) > 0 || slices.ContainsFunc(p.status("idle"), holding) {
		t.Fatal("the idle runner was not the one to go")
	}

	other := wait("other", "30")
	if err := <-large; !errors.Is(err, invoke.ErrFailed) || !strings.Contains(err.Error(), "120 MB for all of the server's scripts") {
		t.Errorf("the largest got %v", err)
	}
	if p.relieve(); len(small)+len(other) > 0 {
		t.Error("more were stopped than had to be")
	}
}

func TestRetiredRunnersOfOneScriptCannotFillThePool(t *testing.T) {
	p := newPool(t, 5) // of which a version may hold 4
	for range 5 {
		go func() { _ = hoard(t.Context(), p, "a", "0", "WAIT") }()
		p.awaitStatus("a", func(s host.Status) bool { return !s.Retired && s.InFlight == 1 })
		if err := hoard(t.Context(), p, "a", "0", "OVERRUN"); !errors.Is(err, invoke.ErrFailed) {
			t.Fatal(err)
		}
	}
	if err := run(t.Context(), p, "b", "GET"); err != nil {
		t.Error(err)
	}
}

func TestRunnerThatOnlyProvedADeployGoesEarly(t *testing.T) {
	p := newPool(t, 4)
	program := host.Program{Script: "new", Code: bundle.ExportHook + "({default: {fetch() {}}})"}
	if err := errors.Join(p.Start(t.Context(), "new", program), run(t.Context(), p, "used", "GET")); err != nil {
		t.Fatal(err)
	}
	p.sweep(time.Now().Add(limits.RunnerTrial + time.Second))
	if unused, used := len(p.status("new")), len(p.status("used")); unused != 0 || used != 1 {
		t.Errorf("%d unused and %d used runners are left", unused, used)
	}
}
