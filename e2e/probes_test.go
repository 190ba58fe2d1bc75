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

func TestScriptsAnswerProbesAsWorkerdDoes(t *testing.T) { expectProbes(t, ledgetest.New(t, "http")) }

// expectProbes deploys every suite, and asks the nodes of one store its probes in turn.
func expectProbes(t *testing.T, nodes ...*ledgetest.Server) {
	suites, err := filepath.Glob("testdata/probes/*/expected.json")
	if err != nil || len(suites) == 0 {
		t.Fatalf("found no suite of probes (error: %v)", err)
	}
	asked := 0
	for _, path := range suites {
		recorded, err := os.ReadFile(path)
		must(t, err)
		var expected map[string]any
		must(t, json.Unmarshal(recorded, &expected))

		suite := filepath.Base(filepath.Dir(path))
		nodes[0].Run("deploy", filepath.Dir(path), "--name", suite)
		ask := func(probe string, answer any) {
			s := nodes[asked%len(nodes)]
			asked++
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
	t.Logf("asked %d probes", asked-len(suites))
}
