package functions_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/storetest"
	"github.com/ledgestore/ledge/internal/usage"
)

// newBoundFixture has the namespace "pairs" and the bucket "files".
func newBoundFixture(t *testing.T) *fixture {
	stack := storetest.New(t)
	f := &fixture{TB: t, stack: stack}
	meter := usage.New(usage.Config{Meta: stack.Meta, Blobs: stack.Blobs, Namespaces: stack.KV})
	t.Cleanup(func() { f.check(meter.Close()) })
	_, err := stack.KV.Create(t.Context(), "pairs", "pairs", access.RootUser)
	f.check(err)
	_, err = stack.Blobs.CreateBucket(t.Context(), "files", access.RootUser)
	f.check(err)
	f.Service, err = functions.Open(t.Context(), functions.Config{
		Meta: stack.Meta, Log: slog.New(slog.NewTextHandler(&f.log, nil)),
		KV: kvgate.New(stack.KV, meter), Objects: pipeline.New(pipeline.Config{Blobs: stack.Blobs, Meter: meter}),
	})
	f.check(err)
	t.Cleanup(func() { f.check(f.Close()) })
	return f
}

// deployBound deploys a module as the script "test", with env.KV and env.R2.
func (f *fixture) deployBound(path, namespace, bucket string) {
	f.Helper()
	code, err := functions.Build(path)
	f.check(err)
	_, err = f.Deploy(f.Context(), "test", code, functions.DeployOptions{CPUMillis: 60_000, Bindings: []functions.Binding{
		{Name: "KV", Kind: functions.KVBinding, Namespace: namespace}, {Name: "R2", Kind: functions.R2Binding, Bucket: bucket},
	}})
	f.check(err)
}

func TestBindings(t *testing.T) {
	f := newBoundFixture(t)
	f.deployBound("testdata/bindings.js", "pairs", "files")
	if report, err := f.run(get("test", "/")); report != "all passed" {
		t.Errorf("%v\n%s", err, report)
	}
	if log := f.log.String(); strings.Contains(log, "level=ERROR") {
		t.Errorf("a script's mistake was logged as the server's:\n%s", log)
	}

	serve := func(body, namespace, bucket string) {
		f.deployBound(writeFiles(t, "main.js", handler(body))+"/main.js", namespace, bucket)
	}
	serve(`const failure = (call) => call.then(() => "none", (e) => e.message);
		return new Response([/404/.test(await failure(env.KV.get("a"))), /10006/.test(await failure(env.R2.get("a")))])`, "gone", "gone")
	f.answers(get("test", "/"), "true,true")

	serve(fmt.Sprintf(`const calls = await Promise.allSettled(Array.from({length: %d}, () => env.KV.get("none")));
		return new Response(calls.filter((call) => call.reason).map((call) => call.reason.message))`, limits.BindingCalls+1), "pairs", "files")
	f.answers(get("test", "/"), "too many calls of bindings: the limit is 10000 for a request")
}
