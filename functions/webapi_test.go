package functions_test

import "testing"

func TestWebAPIs(t *testing.T) {
	f := newFixture(t)
	f.check(f.deployFile("test", "testdata/webapi.js", 0))
	if report, err := f.run(attached(get("test", "/"), describe)); report != "all passed" {
		t.Errorf("%v\n%s", err, report)
	}
}
