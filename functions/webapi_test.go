package functions_test

import "testing"

func TestWebAPIs(t *testing.T) { passesCases(t, "testdata/webapi.js") }
func TestStreams(t *testing.T) { passesCases(t, "testdata/streams.js") }

// passesCases runs a script that is built on testdata/cases.js.
func passesCases(t *testing.T, path string) {
	f := newFixture(t)
	f.check(f.deployFile("test", path, 0))
	if report, err := f.run(attached(get("test", "/"), describe)); report != "all passed" {
		t.Errorf("%v\n%s", err, report)
	}
}
