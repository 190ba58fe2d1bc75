package lint

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"
)

const exportsFile = "testdata/exports.txt"

func TestMain(m *testing.M) {
	flag.Bool("update", false, "write "+exportsFile+" anew")
	os.Exit(m.Run())
}

// A name that another module can import stays for good once it is released.
// The list makes adding one a decision, and removing one a failure.
func TestExportedNamesAreTheListedOnes(t *testing.T) {
	c := newChecker(t)
	var names []string
	for _, listed := range c.ours {
		if folder := strings.TrimPrefix(listed.ImportPath, module+"/"); strings.Contains(folder, "internal/") || within(folder, "bench", "cmd", "e2e") {
			continue
		}
		pkg, err := c.importer.Import(listed.ImportPath)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			names = append(names, describe(pkg.Scope().Lookup(name))...)
		}
	}
	slices.Sort(names)
	if flag.Lookup("update").Value.String() == "true" {
		if err := os.WriteFile(exportsFile, []byte(strings.Join(names, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(exportsFile)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.Split(strings.TrimSpace(string(text)), "\n")
	for _, name := range promised {
		if !slices.Contains(names, name) {
			t.Errorf("gone, or changed: %s", name)
		}
	}
	for _, name := range names {
		if !slices.Contains(promised, name) {
			t.Errorf("new; if it must be exported, list it with -update: %s", name)
		}
	}
}

// describe returns a line for an exported name, and one for each of a type's fields and methods.
func describe(object types.Object) (lines []string) {
	if !object.Exported() {
		return nil
	}
	name := object.Pkg().Name() + "." + object.Name()
	line := func(name string, of types.Type) string {
		return fmt.Sprint(name, " ", types.TypeString(of, (*types.Package).Name))
	}
	if _, ok := object.(*types.TypeName); !ok {
		return []string{line(name, object.Type())}
	}
	switch shape := object.Type().Underlying().(type) {
	case *types.Struct:
		lines = append(lines, name+" struct")
		for field := range shape.Fields() {
			if field.Exported() {
				lines = append(lines, line(name+"."+field.Name(), field.Type()))
			}
		}
	default:
		lines = append(lines, line(name, shape))
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, line(name+"."+method.Obj().Name(), method.Type()))
		}
	}
	return lines
}
