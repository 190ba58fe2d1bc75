//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// TestClientConsole drives the console in Chromium. Each file of scenarios has a server of its own.
func TestClientConsole(t *testing.T) {
	t.Parallel()
	// A failure shows standard error.
	const node = "node --experimental-strip-types --no-warnings --test-reporter=spec --test-reporter-destination=stderr"
	scenarios, err := filepath.Glob("wrangler/testdata/console/*.test.mts")
	must(t, err)
	if len(scenarios) == 0 {
		t.Fatal("found no scenarios")
	}
	for _, file := range scenarios {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".test.mts"), func(t *testing.T) {
			t.Parallel()
			script := fmt.Sprintf(`exports=$(%q env); eval "$exports"; exec %s %q`, ledgetest.Binary(), node, file)
			ledgetest.New(t, "http").Shell(".", script)
		})
	}
}
