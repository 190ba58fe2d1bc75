package host

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/runner"
	"github.com/ledgestore/ledge/functions/internal/tail"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

func TestMain(m *testing.M) {
	runner.Main()
	os.Exit(m.Run())
}

const sleep = "new Promise(r => setTimeout(r, 1e9))"

// admit starts a runner with the body of a fetch handler, and admits one request.
func admit(t *testing.T, handler string) (*Runner, *Exchange) {
	t.Helper()
	r, err := Spawn(slog.New(slog.DiscardHandler), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Stop("test over"); r.Wait() })
	code := bundle.ExportHook + "({default: {fetch(request, env, ctx) {" + handler + "}}})"
	if err := r.Load(Program{Script: "test", Code: code, CPU: limits.MaxCPU}); err != nil {
		t.Fatal(err)
	}
	return r, r.Admit(t.Context(), invoke.Call{Request: &web.Request{Method: "GET", Scheme: "http", Host: "a.test", Path: "/"}}, emptyWorld{})
}

type emptyWorld struct{ World }

func (emptyWorld) Binding(string, *invoke.Call) Binding { return nil }
func (emptyWorld) Record(*invoke.Call) *tail.Recorder   { return nil }
func (emptyWorld) Spend(int64, time.Duration)           {}

func mustFail(t *testing.T, x *Exchange, reason string) {
	t.Helper()
	if _, err := x.Run(t.Context()); !errors.Is(err, invoke.ErrFailed) || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want a failure that mentions %q", err, reason)
	}
}

func encode(t *testing.T, kind wire.Kind, request uint64, m wire.Message) wire.Frame {
	t.Helper()
	var batch wire.Batch
	sendErr := batch.Add(kind, request, 1, m)
	f, err := wire.NewReader(bytes.NewReader(batch.Bytes())).Receive()
	if err = errors.Join(sendErr, err); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestFramesThatBreakTheProtocolAreRefused(t *testing.T) {
	r, x := admit(t, "return "+sleep)
	header := func(name, value string) web.Header { return web.Header{{Name: name, Value: value}} }
	for name, f := range map[string]wire.Frame{
		"a request never sent": encode(t, wire.Done, x.id+1, nil),
		"a second start":       encode(t, wire.Ready, 0, nil),
		"a server's frame":     encode(t, wire.Fetch, x.id, nil),
		"an unknown call":      encode(t, 255, x.id, nil),
		"no payload":           encode(t, wire.Respond, x.id, nil),
		"a bad status":         encode(t, wire.Respond, x.id, &wire.Response{Status: 100}),
		"a split header":       encode(t, wire.Respond, x.id, &wire.Response{Status: 200, Header: header("a", "b\r\nc: d")}),
		"disguised framing":    encode(t, wire.Respond, x.id, &wire.Response{Status: 200, Header: header("Content-Length", "1")}),
		"a body never lent":    encode(t, wire.Respond, x.id, &wire.Response{Status: 200, Body: wire.Body{Place: wire.InServer, ID: 7}}),
		"a read of the same":   encode(t, wire.CallRead, x.id, &wire.Body{ID: 7}),
		"a bad method":         encode(t, wire.CallFetch, x.id, &wire.Request{Method: "GET /"}),
	} {
		if err := r.dispatch(f); !errors.Is(err, wire.ErrMalformed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestRunnerExitsWhenItsServerGoes(t *testing.T) {
	for _, spin := range []bool{false, true} {
		p, conn, err := startProcess()
		if err != nil {
			t.Fatal(err)
		}
		until := wire.Ready
		code := bundle.ExportHook + "({default: {fetch() { for (;;); }}})"
		err = errors.Join(conn.Send(wire.Code, 0, 0, &wire.Chunk{Data: []byte(code)}), conn.Send(wire.Start, 0, 0, &wire.Settings{CPU: limits.MaxCPU}))
		for id := uint64(1); spin && id < 100; id++ { // more than it reads ahead
			err, until = errors.Join(err, conn.Send(wire.Fetch, id, 0, &wire.Request{})), wire.Busy
		}
		for f := (wire.Frame{}); err == nil && f.Kind != until; {
			f, err = conn.Receive()
		}
		conn.Close() // all that a runner sees of kill -9
		if err = errors.Join(err, p.cmd.Wait()); err != nil {
			t.Errorf("spinning %t: %v", spin, err)
		}
	}
}

func TestFrozenRunnerIsKilled(t *testing.T) {
	r, x := admit(t, "return "+sleep)
	if err := r.process.cmd.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	for !r.Status().Retired {
		r.Check(time.Now())
	}
	mustFail(t, x, "stopped answering")
}

func TestRequestsCannotLingerForEver(t *testing.T) {
	r, x := admit(t, "return "+sleep)
	r.Check(time.Now().Add(limits.Silence + time.Second))
	mustFail(t, x, "neither answered")

	r, x = admit(t, "ctx.waitUntil("+sleep+"); return new Response()")
	if _, err := x.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	for i, after := range []time.Duration{0, limits.WaitUntil + time.Second} {
		r.Check(time.Now().Add(after))
		if got := r.Status().InFlight; got != 1-i {
			t.Errorf("%d in flight after %v", got, after)
		}
	}
}
