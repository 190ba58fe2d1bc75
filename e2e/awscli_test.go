//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// awsTest has a folder that looks like a built checkout, and sh runs commands there after `ledge env`.
type awsTest func(t *testing.T, s *ledgetest.Server, dir string, sh func(string) string)

// withAWSCLI runs a test over http and https.
func withAWSCLI(t *testing.T, test awsTest) {
	ledgetest.EachScheme(t, func(t *testing.T, s *ledgetest.Server) { withAWSCLIOn(t, s, test) })
}

func withAWSCLIOn(t *testing.T, s *ledgetest.Server, test awsTest) {
	version, err := exec.Command("aws", "--version").CombinedOutput()
	var major, minor int
	if err == nil {
		_, err = fmt.Sscanf(string(version), "aws-cli/%d.%d", &major, &minor)
	}
	// An older one would ignore AWS_ENDPOINT_URL, and send its requests to Amazon.
	if err != nil || major != 2 || minor < 13 {
		t.Fatalf("these tests need aws-cli 2.13 or later on PATH; `aws --version` gave %q (error: %v)", version, err)
	}

	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "docs/examples"), os.DirFS("../docs/examples")))
	must(t, os.Mkdir(filepath.Join(dir, "bin"), 0o755))
	must(t, os.Symlink(ledgetest.Binary(), filepath.Join(dir, "bin/ledge")))
	test(t, s, dir, func(commands string) string {
		t.Helper()
		const prelude = `export LC_ALL=C.UTF-8 AWS_MAX_ATTEMPTS=1; eval "$(bin/ledge env)"; : "${AWS_ENDPOINT_URL:?}"` + "\n"
		return s.Shell(dir, prelude+commands)
	})
}

func TestAWSCLIQuickStart(t *testing.T) {
	t.Parallel()
	withAWSCLI(t, func(t *testing.T, s *ledgetest.Server, _ string, sh func(string) string) {
		files := readTree(t, exampleSite)
		sh(`aws s3 mb s3://site && aws s3 sync docs/examples/site s3://site`)
		sh(`bin/ledge bucket public site && aws s3 website s3://site --index-document index.html --error-document 404.html`)
		if page := sh(`curl ` + s.At(siteHost, "/")); page != string(files["index.html"]) {
			t.Errorf("curl printed %q", page)
		}
		sh(`bin/ledge deploy docs/examples/security-headers.js --bucket site`)
		if usage := sh(`bin/ledge usage`); !strings.Contains(usage, "site") {
			t.Errorf("usage does not name the bucket:\n%s", usage)
		}
		expectExampleSite(t, s, true)

		// S3 clients work as before, now through the script.
		sh(`aws s3 sync s3://site back && diff -r docs/examples/site back`)
		if page := sh(`curl "$(aws s3 presign s3://site/404.html)"`); page != string(files["404.html"]) {
			t.Errorf("the presigned URL gave %q", page)
		}
		sh(`aws s3 rb --force s3://site`)
		if buckets := sh(`aws s3 ls`); buckets != "" {
			t.Errorf("still listed: %s", buckets)
		}
	})
}

func TestAWSCLISyncsATreeOfAwkwardNames(t *testing.T) {
	t.Parallel()
	withAWSCLIOn(t, ledgetest.New(t, "https"), func(t *testing.T, s *ledgetest.Server, dir string, sh func(string) string) {
		files := writeAwkwardTree(t, filepath.Join(dir, "tree"))
		sh(`aws s3 mb s3://tree && aws s3 sync --only-show-errors tree s3://tree && aws s3 sync --only-show-errors s3://tree back`)
		if back := readTree(t, filepath.Join(dir, "back")); !maps.EqualFunc(files, back, bytes.Equal) {
			t.Errorf("%d files went up and %d came back; they differ:\n%s", len(files), len(back), sh(`diff -rq tree back | head`))
		}
		if got := s.Usage("tree").StoredBytes; got != totalBytes(files) {
			t.Errorf("usage shows %d bytes stored, want %d", got, totalBytes(files))
		}

		// A sync merges two sorted lists, so it finds nothing to do only if the
		// listing's order, names, sizes and times are all right.
		if work := sh(`aws s3 sync --delete --dryrun tree s3://tree`); work != "" {
			t.Errorf("a second sync would do more:\n%.2000s", work)
		}
	})
}

func writeAwkwardTree(t *testing.T, dir string) map[string][]byte {
	t.Helper()
	names := []string{
		"plain", "a", "a-b", "a.b", "a0", "with space", " leading", "trailing ", "a+b", "100%", "%2F%zz", "q?x=1&y", "#hash",
		"<tag>&amp;", `"double" 'single'`, `back\slash`, "tab\there", "a;b,c:d@e$f", "[x]{y}(z)", "~^`|*!", "...", ".hidden",
		"-dash", "ß", "日本語", "עברית", "\U0001F600", "\uFF5E", strings.Repeat("long", 50),
	}
	files := map[string][]byte{}
	written := time.Now().Add(-time.Minute) // or one uploaded within the second could look newer than its object
	add := func(name string, size int) {
		files[name] = ledgetest.Content(name, size)
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), files[name], 0o644))
		must(t, os.Chtimes(filepath.Join(dir, name), written, written))
	}
	for top, folders := range map[string][]string{"src": names, "src.d/very/deeply/nested": names[:8]} { // over a page of a listing
		for _, folder := range folders {
			for _, file := range names {
				add(top+"/"+folder+"/"+file, len(files)*997%20_000)
			}
		}
	}
	add("large/in parts+1.bin", 17<<20)
	return files
}
