//go:build e2e

package e2e

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// clientPrelude stops a script that has no endpoint, for which every client would go to Amazon.
const clientPrelude = `export LC_ALL=C.UTF-8; eval "$(./ledge env)"; : "${AWS_ENDPOINT_URL:?}"
[ -z "$AWS_CA_BUNDLE" ] || export SSL_CERT_FILE="$AWS_CA_BUNDLE"
`

// terminal is where a user runs one S3 client. Its folder holds "tree", with files to store.
type terminal struct {
	t      *testing.T
	server *ledgetest.Server
	dir    string
	setup  string // runs before each script
	files  map[string][]byte
}

func newTerminal(t *testing.T, s *ledgetest.Server, setup string) *terminal {
	term := &terminal{t: t, server: s, dir: t.TempDir(), setup: clientPrelude + setup + "\n", files: map[string][]byte{}}
	must(t, os.Symlink(ledgetest.Binary(), filepath.Join(term.dir, "ledge")))
	names := []string{"a-b", "a.b", "a0", "with space", "a+b", "100%", "%2F", "x=1&y", "#hash", "<tag>", "a;b,c@d$e", "日本語"}
	for _, folder := range []string{"", "a/", "a b+c/deep/", "ß/"} {
		for _, name := range names {
			term.write(folder+name, len(term.files)*997%20_000)
		}
	}
	term.write("large", 2*ledgetest.PartBytes+12345)
	return term
}

// withClient runs a test over http and https, since clients frame their uploads differently on each.
func withClient(t *testing.T, setup string, test func(*testing.T, *terminal)) {
	t.Parallel()
	ledgetest.EachScheme(t, func(t *testing.T, s *ledgetest.Server) { test(t, newTerminal(t, s, setup)) })
}

func (term *terminal) write(name string, size int) {
	term.files[name] = ledgetest.Content(name, size)
	path, written := filepath.Join(term.dir, "tree", name), time.Now().Add(-time.Minute)
	must(term.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(term.t, os.WriteFile(path, term.files[name], 0o644))
	must(term.t, os.Chtimes(path, written, written))
}

// edit adds one file, changes one and removes one.
func (term *terminal) edit() {
	term.write("a/new", 4321)
	term.write("a+b", 54321)
	delete(term.files, "ß/100%")
	must(term.t, os.Remove(filepath.Join(term.dir, "tree/ß/100%")))
}

func (term *terminal) run(script string) string {
	term.t.Helper()
	return term.server.Shell(term.dir, term.setup+script)
}

func (term *terminal) expectOutput(script string, texts ...string) {
	term.t.Helper()
	output := term.run(script)
	for _, text := range texts {
		if !strings.Contains(output, text) {
			term.t.Errorf("%s: want %q in:\n%.2000s", script, text, output)
		}
	}
}

// expectTreeBack checks that the folder "back" is a copy of the tree.
func (term *terminal) expectTreeBack() {
	term.t.Helper()
	if !maps.EqualFunc(term.files, readTree(term.t, filepath.Join(term.dir, "back")), bytes.Equal) {
		term.t.Errorf("what came back differs from the tree:\n%s", term.run("diff -rq tree back | head"))
	}
}

// expectBucket checks with another client that a bucket is a copy of the tree.
func (term *terminal) expectBucket(name string) {
	term.t.Helper()
	term.server.Bucket(name).ExpectExactly(term.files)
}

func (term *terminal) expectNoBuckets() {
	term.t.Helper()
	listing, err := term.server.S3.ListBuckets(term.t.Context(), nil)
	must(term.t, err)
	for _, b := range listing.Buckets {
		term.t.Errorf("bucket %s is still there", *b.Name)
	}
}
