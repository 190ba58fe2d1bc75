package functions_test

import (
	"testing"

	"github.com/ledgestore/ledge/functions"
)

func TestD1Binding(t *testing.T) {
	f := newFixture(t)
	for _, want := range []bool{true, false} {
		created, err := f.Databases().Ensure(t.Context(), "1234", "shop")
		f.check(err)
		f.equal(created, want)
	}
	code, err := functions.Build("testdata/d1.js")
	f.check(err)
	_, err = f.Deploy(t.Context(), "test", code, functions.DeployOptions{CPUMillis: 60_000, Bindings: []functions.Binding{
		{Name: "DB", Kind: functions.D1Binding, ID: "shop"}, {Name: "GONE", Kind: functions.D1Binding, ID: "gone"},
	}})
	f.check(err)
	if report, err := f.run(get("test", "/")); report != "all passed" {
		t.Errorf("%v\n%s\n%s", err, report, f.log.String())
	}
}
