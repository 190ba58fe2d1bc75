package functions_test

import (
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/internal/settings"
)

func newRPCFixture(t *testing.T, peerCPUMillis int) *fixture {
	f := newFixture(t)
	f.deployRPC(peerCPUMillis)
	return f
}

// deployRPC deploys testdata/rpc.js as "test" and as "peer", whose entrypoints both are bound to.
func (f *fixture) deployRPC(peerCPUMillis int) {
	code, err := functions.Build("testdata/rpc.js")
	f.check(err)
	bindings := []functions.Binding{
		{Name: "GONE", Kind: settings.Service, Service: "gone"},
		{Name: "PROPS", Kind: settings.Service, Service: "peer", Entrypoint: "Named", Props: []byte(`{"name":"bound"}`)},
		{Name: "ROOM", Kind: settings.DurableObject, Class: "Room"},
		{Name: "OLD", Kind: settings.DurableObject, Class: "Old"},
	}
	for name, entrypoint := range map[string]string{"PEER": "", "NAMED": "Named", "PLAIN": "plain", "NAMELESS": "Missing"} {
		bindings = append(bindings, functions.Binding{Name: name, Kind: settings.Service, Service: "peer", Entrypoint: entrypoint})
	}
	migrations := settings.Migrations{Steps: []settings.Step{{Tag: "v1", NewSQLite: []string{"Room", "Old", "Unbound"}}}}
	for name, cpuMillis := range map[string]int{"peer": peerCPUMillis, "test": 60_000} {
		_, err = f.Publish(f.Context(), name, functions.Draft{
			Code: code, Settings: functions.DeployOptions{CPUMillis: cpuMillis, Bindings: bindings}, Migrations: migrations,
		})
		f.check(err)
	}
}

func (f *fixture) mentions(path, text string) bool {
	f.Helper()
	got, err := f.run(get("test", path))
	f.check(err)
	return strings.Contains(got, text)
}

func TestRPC(t *testing.T) {
	f := newRPCFixture(t, 60_000)
	if report, err := f.run(get("test", "/checks")); report != "all passed" {
		t.Errorf("%v\n%s", err, report)
	}
}

func TestRPCHoldsNothingAfterItsRequest(t *testing.T) {
	f := newRPCFixture(t, 60_000)
	for path, want := range map[string]string{"/upper": strings.Repeat("A", 1<<20), "/ignore": "1"} {
		call := put(newBody(strings.Repeat("a", 1<<20)))
		call.Request.Path = path
		f.answers(call, want)
	}

	f.answers(get("test", "/subscribe"), "")
	f.eventually("breaking the callback", func() bool { return f.mentions("/publish", "the RPC stub is broken") })

	f.answers(get("test", "/later"), "")
	f.logs("worked later")
}

func TestRPCOutlivesItsCallee(t *testing.T) {
	f := newRPCFixture(t, 200)
	f.equal(f.mentions("/hang", "a promise that nothing can settle"), true)
	f.equal(f.mentions("/spin", "CPU"), true)
	f.answers(get("test", "/forget"), "forgot")
}

func TestRPCStubsAreCollectedOrRefused(t *testing.T) {
	f := newRPCFixture(t, 60_000)
	f.answers(get("test", "/churn"), "")
	f.equal(f.mentions("/hoard", "more than 10000 RPC stubs"), true)
}
