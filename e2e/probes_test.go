package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestScriptsAnswerProbesAsWorkerdDoes(t *testing.T) {
	suites, err := filepath.Glob("testdata/probes/*/expected.json")
	if err != nil || len(suites) == 0 {
		t.Fatalf("found no suite of probes (error: %v)", err)
	}
	s := ledgetest.New(t, "http")
	for _, path := range suites {
		recorded, err := os.ReadFile(path)
		must(t, err)
		var expected map[string]any
		must(t, json.Unmarshal(recorded, &expected))

		suite := filepath.Base(filepath.Dir(path))
		s.Run("deploy", filepath.Dir(path), "--name", suite)
		ask := func(probe string, answer any) {
			reply := s.Fetch(http.MethodGet, s.At(suite+".fn.localhost", "/"+probe), "")
			if err := json.Unmarshal([]byte(reply.Body), answer); err != nil {
				t.Errorf("%s/%s: got %d %.300q: %v", suite, probe, reply.Status, reply.Body, err)
			}
		}

		var probes []string
		ask("", &probes)
		if !slices.Equal(slices.Sorted(slices.Values(probes)), slices.Sorted(maps.Keys(expected))) {
			t.Errorf("%s: its probes are not those that were recorded: %v", suite, probes)
		}
		for _, probe := range probes {
			var got any
			if ask(probe, &got); !reflect.DeepEqual(got, expected[probe]) {
				t.Errorf("%s/%s:\n got %#v\nwant %#v", suite, probe, got, expected[probe])
			}
		}
	}
}
