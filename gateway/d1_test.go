package gateway

import (
	"encoding/json"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

const d1Path = accountPath + "/d1/database"

// rows returns those of a query's last statement, in JSON.
func (r *rig) rows(database, sql string) string {
	results := must(r.admin.Query(r.t.Context(), database, sql))
	return string(must(json.Marshal(results[len(results)-1].Results.Rows)))
}

func (r *rig) dump(database string, options adminapi.DumpOptions) (string, error) {
	var sql strings.Builder
	err := r.admin.Export(r.t.Context(), database, options, func(from io.Reader) error {
		_, err := io.Copy(&sql, from)
		return err
	})
	return sql.String(), err
}

func TestD1OverHTTP(t *testing.T) {
	config := testConfig(t)
	r := start(t, config)
	r.walk(d1Path, []step{
		{"POST", "", `{"name": "shop"}`, 200, `"uuid"`},
		{"POST", "", `{"name": "shop"}`, 400, `7502`},
		{"POST", "", `{"name": "a/b"}`, 400, `letters`},
		{"POST", "/shop/query", `{"sql": "CREATE TABLE t (n); INSERT INTO t VALUES (?) RETURNING n", "params": [9007199254740993]}`, 200, `},{"success":true,"results":[{"n":9007199254740993}]`},
		{"POST", "/shop/query", `{"batch": [{"sql": "DELETE FROM t"}, {"sql": "nonsense"}]}`, 400, `7500`},
		{"POST", "/shop/query", `{"sql": "SELECT ?", "params": [{}]}`, 400, `parameter 1`},
		{"POST", "/shop/query", `{}`, 400, `either`},
		{"POST", "/shop/import", `{"action": "ingest", "filename": "guess"}`, 404, `no such file`},
		{"POST", "/shop/import", `{"action": "poll", "current_bookmark": "guess"}`, 404, `no such import`},
		{"GET", "?name=ho", "", 200, `"name":"shop"`},
	})
	r.stop()
	start(t, config).walk(d1Path, []step{
		{"POST", "/shop/raw", `{"sql": "SELECT count(*) AS n FROM t"}`, 200, `{"columns":["n"],"rows":[[1]]}`},
		{"GET", "/shop", "", 200, `"num_tables":1`},
		{"DELETE", "/shop", "", 200, ``},
		{"GET", "/shop", "", 404, `7404`},
		{"POST", "", `{"name": "shop"}`, 200, ``},
		{"GET", "/shop", "", 200, `"num_tables":0`},
	})
}

func TestD1HonoursAKeysRights(t *testing.T) {
	root := start(t, testConfig(t))
	root.as(adminapi.KeySpec{User: "alice"}).walk(d1Path, []step{
		{"POST", "", `{"name": "hers"}`, 200, `"owner":"alice"`},
		{"POST", "/hers/query", `{"sql": "CREATE TABLE t AS SELECT 1 AS n"}`, 200, ``},
	})
	root.as(adminapi.KeySpec{User: "alice", ReadOnly: true}).walk(d1Path, []step{
		{"POST", "/hers/query", `{"sql": "SELECT 1; DROP TABLE t"}`, 403, `read-only`},
		{"POST", "/hers/query", `{"sql": "WITH x AS (SELECT 1) DELETE FROM t"}`, 403, `read-only`},
		{"POST", "/hers/query", `{"sql": "PRAGMA ignore_check_constraints = on"}`, 403, `read-only`},
		{"POST", "/hers/import", `{"action": "init"}`, 403, `read-only`},
		{"DELETE", "/hers", "", 403, `read-only`},
		{"POST", "", `{"name": "more"}`, 403, `limited`},
		{"POST", "/hers/query", `{"sql": "SELECT n FROM t"}`, 200, `[{"n":1}]`},
		{"POST", "/hers/export", `{}`, 200, `signed_url`},
	})
	for _, stranger := range []adminapi.KeySpec{{User: "bob"}, {User: "alice", Buckets: []string{"other"}}} {
		root.as(stranger).walk(d1Path, []step{
			{"POST", "/hers/query", `{"sql": "SELECT 1"}`, 403, `no right`},
			{"GET", "", "", 200, `"result":[]`},
		})
	}
}

func TestD1ExportRestoresExactly(t *testing.T) {
	r, ctx := start(t, testConfig(t)), t.Context()
	must(r.admin.CreateDatabase(ctx, "first"))
	must(r.admin.CreateDatabase(ctx, "copy"))
	awkward := "\ufeff" + strings.ReplaceAll(string(must(os.ReadFile("testdata/awkward.sql"))), "\n", "\r\n")
	must(r.admin.Import(ctx, "first", strings.NewReader(awkward)))
	if got := r.rows("first", "SELECT rowid, x, rank = bm25(f, 10.0) FROM f('needle')"); got != `[[9,"needle hay",1]]` {
		t.Errorf("a virtual table of sqlite3's dump has %s", got)
	}
	dump := must(r.dump("first", adminapi.DumpOptions{}))
	if strings.Contains(dump, "it''s\r") {
		t.Error("a text has a bare CR, which sqlite3 would drop")
	}

	for tail, reason := range map[string]string{
		"\n-- a\n\nnonsense": "line ", "INSERT INTO child VALUES ('orphan')": "FOREIGN KEY", "\x00": "UTF-8", "SELECT 'caf\xe9'": "UTF-8",
		"BEGIN; SELECT 1;": "cut short", "BEGIN; ROLLBACK;": "has a ROLLBACK", "PRAGMA writable_schema=ON; DELETE FROM sqlite_schema": "may not be modified",
	} {
		_, err := r.admin.Import(ctx, "copy", strings.NewReader(dump+tail))
		refused(t, err, 400, reason)
	}
	must(r.admin.Import(ctx, "copy", strings.NewReader(dump))) // which any table left over would stop
	for _, sql := range []string{
		"SELECT typeof(v), v, hex(v) FROM cells WHERE typeof(v) <> 'blob'", "SELECT length(v), hex(substr(v, -99)) FROM cells WHERE typeof(v) = 'blob'",
		"SELECT * FROM child", "SELECT * FROM sqlite_sequence", "SELECT * FROM many", "SELECT count(*) FROM texts",
		"SELECT rowid FROM search('needle')", "SELECT count(*) FROM outside('a*')", "SELECT name FROM sqlite_schema ORDER BY 1", "PRAGMA integrity_check",
		"SELECT rowid, rank FROM f('needle')", "PRAGMA user_version",
	} {
		if got, want := r.rows("copy", sql), r.rows("first", sql); got != want {
			t.Errorf("%s: got %.300s, want %.300s", sql, got, want)
		}
	}

	const child = "PRAGMA defer_foreign_keys=TRUE;\nINSERT INTO \"child\" (\"parent\") VALUES('a;');\n"
	if got := must(r.dump("first", adminapi.DumpOptions{Tables: []string{"CHILD"}, NoSchema: true})); got != child {
		t.Errorf("exported %q", got)
	}
	_, err := r.dump("first", adminapi.DumpOptions{Tables: []string{"missing"}})
	refused(t, err, 400, "no such table")
}

func TestD1TurnsForeignKeysOffForOneCall(t *testing.T) {
	r, ctx := start(t, testConfig(t)), t.Context()
	must(r.admin.CreateDatabase(ctx, "db"))
	must(r.admin.Import(ctx, "db", strings.NewReader(`PRAGMA foreign_keys=OFF; BEGIN TRANSACTION;
		CREATE TABLE posts (author REFERENCES users ON DELETE CASCADE); INSERT INTO posts VALUES (1);
		CREATE TABLE users (id INTEGER PRIMARY KEY); INSERT INTO users VALUES (1); COMMIT;`)))
	r.rows("db", `PRAGMA foreign_keys = 0; CREATE TABLE rebuilt (id INTEGER PRIMARY KEY, name);
		INSERT INTO rebuilt (id) SELECT id FROM users; DROP TABLE users; ALTER TABLE rebuilt RENAME TO users; PRAGMA foreign_keys = ON`)
	if got := r.rows("db", "SELECT * FROM posts"); got != "[[1]]" {
		t.Errorf("rebuilding their parent left the posts %s", got)
	}
	for _, sql := range []string{
		"PRAGMA defer_foreign_keys = on; INSERT INTO posts VALUES (2); PRAGMA defer_foreign_keys = off",
		"PRAGMA main.foreign_keys('off'); DELETE FROM users",
	} {
		_, err := r.admin.Query(ctx, "db", sql)
		refused(t, err, 400, "FOREIGN KEY")
	}
	if got := r.rows("db", "DELETE FROM users; SELECT count(*) FROM posts"); got != "[[0]]" {
		t.Errorf("the next call did not cascade, and left %s", got)
	}
}

func TestD1ExportSeesOneMoment(t *testing.T) {
	r, ctx := start(t, testConfig(t)), t.Context()
	must(r.admin.CreateDatabase(ctx, "db"))
	r.rows("db", `CREATE TABLE a (v); CREATE TABLE padding (v); CREATE TABLE z (v);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n LIMIT 20) INSERT INTO padding SELECT zeroblob(50000) FROM n`)
	var writer sync.WaitGroup
	writer.Go(func() {
		for range 40 {
			r.rows("db", "INSERT INTO a VALUES (1); INSERT INTO z VALUES (1)")
		}
	})
	for range 4 {
		dump := must(r.dump("db", adminapi.DumpOptions{}))
		if a, z := strings.Count(dump, `INTO "a"`), strings.Count(dump, `INTO "z"`); a != z {
			t.Errorf("an export has %d rows of a and %d of z", a, z)
		}
	}
	writer.Wait()
}

func TestDeployCreatesADatabaseButTakesNoUsersByName(t *testing.T) {
	r, ctx := start(t, testConfig(t)), t.Context()
	d := module(t, `return Response.json(await env.DB.prepare("SELECT n FROM t").first())`)
	d.Bindings, d.DatabaseNames = []functions.Binding{{Name: "DB", Kind: functions.D1Binding, ID: "1234"}}, map[string]string{"1234": "shop"}
	must(r.admin.Deploy(ctx, "app", d))
	r.rows("shop", "CREATE TABLE t AS SELECT 7 AS n")
	r.expect(r.request("GET", "app.fn.example.test", "/", ""), 200, `{"n":7}`)

	must(r.as(adminapi.KeySpec{User: "alice"}).admin.CreateDatabase(ctx, "hers"))
	d.Bindings[0].ID = "hers"
	_, err := r.admin.Deploy(ctx, "app", d)
	refused(t, err, 400, "belongs to alice")

	d.Bindings[0].Kind = functions.HyperdriveBinding
	_, err = r.admin.Deploy(ctx, "app", d)
	refused(t, err, 400, "ledge hyperdrive create")
}
