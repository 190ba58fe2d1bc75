package pool

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/runner"
	"github.com/ledgestore/ledge/functions/internal/tail"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

func TestMain(m *testing.M) {
	runner.Main()
	os.Exit(m.Run())
}

func newPool(t *testing.T, capacity int) *Pool {
	p, err := New(capacity, limits.RunnersMemoryBytes, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

type emptyWorld struct{ host.World }

func (emptyWorld) Binding(string, *invoke.Call) host.Binding { return nil }
func (emptyWorld) Record(*invoke.Call) *tail.Recorder        { return nil }
func (emptyWorld) Spend(int64, time.Duration)                {}

// run calls a script that spins for the method SPIN, and otherwise answers.
func run(ctx context.Context, p *Pool, script, method string) error {
	call := invoke.Call{Script: script, Request: &web.Request{Method: method}}
	_, err := p.Run(ctx, script, call, emptyWorld{}, func(context.Context) (host.Program, error) {
		code := `({default: {fetch(r) { while (r.method == "SPIN"); return new Response() }}})`
		return host.Program{Script: script, Code: bundle.ExportHook + code, CPU: limits.MaxCPU}, nil
	})
	return err
}

func (p *Pool) census() (size, busy int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.runners() {
		if r.Status().Busy {
			busy++
		}
	}
	return p.size, busy
}

// spin keeps one runner of a script computing until the test ends.
func spin(t *testing.T, p *Pool, script string) {
	go func() { _ = run(t.Context(), p, script, "SPIN") }()
	for _, busy := p.census(); busy == 0; _, busy = p.census() {
		time.Sleep(time.Millisecond)
	}
}

func TestBusyScriptGetsAnotherRunnerAndGivesItBack(t *testing.T) {
	p := newPool(t, 4)
	spin(t, p, "a")
	if err := run(t.Context(), p, "a", "GET"); err != nil {
		t.Fatal(err)
	}
	if size, _ := p.census(); size != 2 {
		t.Fatalf("%d runners, want 2", size)
	}
	for size, _ := p.census(); size > 1; size, _ = p.census() {
		time.Sleep(10 * time.Millisecond)
		p.sweep(time.Now().Add(limits.RunnerIdle + time.Second))
	}
	if _, busy := p.census(); busy != 1 {
		t.Error("the runner at work was given back")
	}
}

func TestFullPoolRefusesAnotherScript(t *testing.T) {
	p := newPool(t, 1)
	spin(t, p, "a")
	if err := run(t.Context(), p, "b", "GET"); !errors.Is(err, invoke.ErrBusy) {
		t.Errorf("got %v", err)
	}
}
