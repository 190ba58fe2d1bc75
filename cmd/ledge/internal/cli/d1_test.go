package cli

import (
	"path/filepath"
	"testing"
)

func TestD1Commands(t *testing.T) {
	s := newShell(t)
	s.serve()
	d1 := func(status int, part string, args ...string) {
		t.Helper()
		s.expect(status, part, append([]string{"d1"}, args...)...)
	}
	d1(0, "with the id", "create", "shop")
	d1(0, `"name": "shop"`, "list", "--json")
	d1(0, "Ran 0 statements", "import", "shop", s.write("empty.sql", nil))
	d1(exitFailed, "line 3: no such table: missing", "import", "shop", s.write("bad.sql", []byte("CREATE TABLE t (a);\n\nDELETE FROM missing;")))
	d1(0, "Changed 1 row.", "execute", "shop", "CREATE TABLE t (a, b, c); INSERT INTO t VALUES (?, NULL, X'00ff')", "--param", "x\ty")

	dump := filepath.Join(t.TempDir(), "dump.sql")
	d1(0, "", "export", "shop", dump)
	d1(exitFailed, "--force", "delete", "shop")
	d1(0, "Deleted", "delete", "shop", "--force")
	d1(exitFailed, "no such database", "info", "shop")

	d1(0, "", "create", "shop")
	d1(0, "changed 1 row", "import", "shop", dump)
	d1(0, `"x\ty"  NULL  X'00ff'`, "execute", "shop", "SELECT * FROM t")
	d1(0, "Tables   1", "info", "shop")
}
