package lint

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// checker finds banned calls by type, so that neither a renamed import nor an
// embedded field hides one, and a method of ours may share a trap's name.
// Tests are not checked: one may spring a trap to show that it is there.
type checker struct {
	files    *token.FileSet
	importer types.Importer
	ours     []listedPackage
	banned   map[types.Object]string
}

// listedPackage is what `go list` says of a package.
type listedPackage struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
}

func newChecker(t *testing.T) *checker {
	t.Helper()
	c := &checker{files: token.NewFileSet(), banned: map[types.Object]string{}}
	exports := map[string]string{}
	for _, pkg := range listPackages(t, module+"/...", fiber, badger, reedsolomon) {
		exports[pkg.ImportPath] = pkg.Export
		if within(pkg.ImportPath, module) {
			c.ours = append(c.ours, pkg)
		}
	}
	c.importer = importer.ForCompiler(c.files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for _, trap := range traps() {
		for name := range strings.FieldsSeq(trap.names) {
			c.banned[c.resolve(t, trap.library, name)] = trap.why
		}
	}
	return c
}

func listPackages(t *testing.T, patterns ...string) []listedPackage {
	t.Helper()
	var stderr strings.Builder
	list := exec.Command("go", append([]string{"list", "-deps", "-export", "-json=ImportPath,Dir,Export,GoFiles"}, patterns...)...)
	list.Stderr = &stderr
	output, err := list.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &stderr)
	}
	var packages []listedPackage
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var pkg listedPackage
		if err := decoder.Decode(&pkg); err != nil {
			t.Fatal(err)
		}
		packages = append(packages, pkg)
	}
	return packages
}

func (p listedPackage) sources(t *testing.T) map[string]string {
	t.Helper()
	sources := map[string]string{}
	for _, name := range p.GoFiles {
		name = filepath.Join(p.Dir, name)
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		sources[name] = string(source)
	}
	return sources
}

// resolve fails on a name that the library lacks, so that a ban cannot lapse unseen.
func (c *checker) resolve(t *testing.T, library, name string) types.Object {
	t.Helper()
	pkg, err := c.importer.Import(library)
	if err != nil {
		t.Fatal(err)
	}
	outer, member, isMember := strings.Cut(name, ".")
	object := pkg.Scope().Lookup(outer)
	if object != nil && isMember {
		object, _, _ = types.LookupFieldOrMethod(object.Type(), true, pkg, member)
	}
	if object == nil {
		t.Fatalf("%s has no %s", library, name)
	}
	return object
}

// faults type-checks a package, given its sources by file name.
func (c *checker) faults(t *testing.T, importPath string, sources map[string]string) []string {
	t.Helper()
	var files []*ast.File
	for name, source := range sources {
		file, err := parser.ParseFile(c.files, name, source, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	if _, err := (&types.Config{Importer: c.importer}).Check(importPath, c.files, files, info); err != nil {
		t.Fatal(err)
	}

	var faults []string
	behindSeam := isBehindSeam(strings.TrimPrefix(importPath, module+"/"))
	for ident, object := range info.Uses {
		why := c.banned[object]
		if behindSeam && touchesFiles(object) {
			why = "bypasses internal/vfs, so no test can make it fail"
		}
		if why != "" {
			faults = append(faults, fmt.Sprintf("%s: %s %s", c.files.Position(ident.Pos()), ident.Name, why))
		}
	}
	slices.Sort(faults)
	return faults
}

// isBehindSeam tells whether all of a package's file I/O must go through
// internal/vfs. Badger opens its own files, so the index's cannot.
func isBehindSeam(pkg string) bool {
	return within(pkg, "blobstore", "kvstore", "internal/drive", "internal/secret") && !within(pkg, "kvstore/internal/index")
}

func touchesFiles(object types.Object) bool {
	if _, ok := object.(*types.Func); !ok || object.Pkg() == nil {
		return false
	}
	switch object.Pkg().Path() {
	case "os", "io/ioutil":
		return !slices.Contains([]string{"Getpid", "Getpagesize", "Hostname"}, object.Name())
	case "path/filepath":
		return slices.Contains([]string{"Glob", "Walk", "WalkDir", "EvalSymlinks"}, object.Name())
	}
	return false
}
