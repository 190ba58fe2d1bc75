package lint

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	module = "github.com/ledgestore/ledge"
	root   = "../.."
)

// rows is the layout, from the top. A row imports only itself and rows below it.
// A package belongs to the first row that holds it.
func rows() [][]string {
	return [][]string{
		{"cmd"},
		{"gateway"},
		{"internal/adminapi"},
		{"s3api"},
		{"functions"},
		{
			"internal/pipeline", "internal/kvgate", "internal/kvjson", "internal/usage", "internal/access", "internal/expiry", "internal/backup", "internal/importer",
			"internal/storetest",
		},
		{"blobstore"},
		{"internal/cluster", "internal/clusterdrives", "internal/nearcache", "internal/hyperdrive"},
		{"kvstore"},
		{"internal"},
	}
}

// homes gives the only folders that may import each library, so that replacing
// one is a local change.
func homes() map[string][]string {
	return map[string][]string{
		"github.com/gofiber":               {"gateway/internal/edge"},
		"github.com/valyala/fasthttp":      {"gateway/internal/edge"},
		"github.com/dgraph-io/badger":      {"kvstore"},
		"github.com/klauspost/reedsolomon": {"blobstore"},
		"github.com/dop251/goja":           {"functions"},
		"github.com/evanw/esbuild":         {"functions", "gateway/internal/console"},
		"github.com/tetratelabs/wazero":    {"functions"},
		"github.com/ncruces":               {"functions/internal/sqlite"},
		"github.com/oschwald":              {"gateway/internal/visitor"},
		"github.com/caddyserver":           {"gateway/internal/certs"},
		"github.com/jackc":                 {"kvstore/internal/postgres", "internal/hyperdrive", "internal/pgtest"},
		"github.com/maypok86":              {"internal/nearcache"},
		"github.com/spf13/cobra":           {"cmd"},
		"github.com/spf13/pflag":           {"cmd"},
	}
}

func within(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") })
}

func rowOf(pkg string) int {
	return slices.IndexFunc(rows(), func(row []string) bool { return within(pkg, row...) })
}

// importFault says why a file may not have an import, or returns "".
func importFault(file, imported string) string {
	pkg := path.Dir(file)
	for library, home := range homes() {
		if within(imported, library) && !within(pkg, home...) {
			return "only " + strings.Join(home, " and ") + " may"
		}
	}
	// The name of a package that only supports tests ends in "test", as httptest's does.
	inTest := strings.HasSuffix(file, "_test.go") || strings.HasSuffix(pkg, "test")
	target, ours := strings.CutPrefix(imported, module+"/")
	switch {
	case imported == "C":
		return "the binary is built without cgo"
	case within(pkg, "bench", "e2e"):
		if ours && !within(target, "bench", "e2e", "internal/pause", "internal/pgtest", "internal/slowlink") {
			return "bench and e2e see the server only as a client does"
		}
	case rowOf(pkg) < 0:
		return "its folder has no row in the layout"
	case inTest:
		// Tests go through real parts, and so may put a higher row on top.
	case within(imported, "github.com/aws") && pkg != "internal/s3client":
		return "the AWS SDK is for internal/s3client, bench and tests"
	case imported == "testing" || (ours && strings.HasSuffix(target, "test")):
		return "only tests may"
	case ours && rowOf(target) < rowOf(pkg):
		return "a row imports only rows below it"
	}
	return ""
}

// importFaults checks every Go file of a tree, whatever its build tags.
func importFaults(t *testing.T, tree fs.FS) (faults []string, files int) {
	t.Helper()
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || within(entry.Name(), "node_modules", "testdata")):
			return fs.SkipDir
		case entry.IsDir() || path.Ext(name) != ".go":
			return nil
		}
		source, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		files++
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
			if fault := importFault(name, imported); fault != "" {
				faults = append(faults, fmt.Sprintf("%s imports %s: %s", name, imported, fault))
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return faults, files
}

func TestImportsFollowTheLayout(t *testing.T) {
	faults, files := importFaults(t, os.DirFS(root))
	if files == 0 {
		t.Fatal("found no Go files")
	}
	for _, fault := range faults {
		t.Error(fault)
	}
}

func TestImportRulesCatchViolations(t *testing.T) {
	for _, c := range []struct{ file, imported, want string }{
		{"s3api/a.go", module + "/blobstore", ""},
		{"kvstore/internal/log/a.go", module + "/blobstore", "rows below"},
		{"functions/a.go", module + "/internal/pipeline", ""},
		{"internal/pipeline/a.go", module + "/functions", "rows below"},
		{"blobstore/a.go", module + "/internal/usage", "rows below"},
		{"internal/drive/a.go", module + "/kvstore", "rows below"},
		{"gateway/internal/edge/a.go", "github.com/gofiber/fiber/v2", ""},
		{"gateway/a.go", "github.com/gofiber/fiber/v2", "only gateway/internal/edge"},
		{"s3api/a_test.go", "github.com/valyala/fasthttp", "only gateway/internal/edge"},
		{"blobstore/a_darwin.go", "github.com/dgraph-io/badger/v4", "only kvstore"},
		{"kvstore/a.go", "github.com/klauspost/reedsolomon", "only blobstore"},
		{"cmd/ledge/a.go", "github.com/evanw/esbuild/pkg/api", "only functions"},
		{"gateway/a.go", "github.com/spf13/cobra", "only cmd"},
		{"s3api/a_test.go", "github.com/aws/aws-sdk-go-v2/aws", ""},
		{"s3api/a.go", "github.com/aws/aws-sdk-go-v2/aws", "bench and tests"},
		{"gateway/a.go", module + "/internal/storetest", "only tests"},
		{"e2e/a_test.go", module + "/gateway", "as a client"},
		{"misc/a.go", "fmt", "no row"},
		{"blobstore/a.go", "C", "without cgo"},
	} {
		source := fmt.Appendf(nil, "package p\nimport %q\n", c.imported)
		faults, _ := importFaults(t, fstest.MapFS{c.file: {Data: source}})
		if got := strings.Join(faults, "\n"); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s importing %s: got %q, want %q", c.file, c.imported, got, c.want)
		}
	}
}
