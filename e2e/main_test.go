// Package e2e tests the built binary from outside. The tests that need S3
// clients are behind the build tag e2e.
package e2e

import (
	"io/fs"
	"os"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const (
	exampleSite   = "../docs/examples/site"
	exampleScript = "../docs/examples/security-headers.js"

	counterProject = "testdata/counter"
)

func TestMain(m *testing.M) { os.Exit(ledgetest.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	ledgetest.Must(t, err)
}

// readTree returns the files under a folder, by the keys that a sync gives them.
func readTree(t *testing.T, dir string) map[string][]byte {
	t.Helper()
	tree, files := os.DirFS(dir), map[string][]byte{}
	must(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(tree, name)
		}
		return err
	}))
	return files
}

func totalBytes(objects map[string][]byte) (total int) {
	for _, content := range objects {
		total += len(content)
	}
	return total
}
