package sqlite

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

func TestStatements(t *testing.T) {
	d := newServer(t).open()
	must(t, d.Put("k", []byte("v")))
	long := strings.Repeat("x", limits.StatementBytes)
	for _, c := range [][2]string{
		{"\ufeffCREATE TABLE t (n UNIQUE);\r\n-- note\r\nINSERT INTO t VALUES (1), (2); SELECT * FROM t; /* end */ ;", "[1] [2]"},
		{"ALTER TABLE t ADD m; ALTER TABLE t RENAME TO u; ALTER TABLE u RENAME TO t; SELECT * FROM t", "[1 <nil>] [2 <nil>]"},
		{"INSERT INTO t (n) VALUES (3), (1)", "error: UNIQUE constraint failed: t.n: SQLITE_CONSTRAINT (extended: SQLITE_CONSTRAINT_UNIQUE)"},
		{"CREATE TABLE s (n INTEGER) STRICT; INSERT INTO s VALUES ('x')", "error: (extended: SQLITE_CONSTRAINT_DATATYPE)"},
		{"\n delete from t limit 1", "error: take no ORDER BY or LIMIT"},
		{"SELECT count(*) FROM t", "[2]"},
		{`SELECT '{"a":[1,2]}' ->> '$.a[1]', x'01', 1.5, "text", pow(2, 3)`, "[2 [1] 1.5 text 8]"},
		{"CREATE VIRTUAL TABLE f USING fts5(body); INSERT INTO f VALUES ('red fox'), ('dog'); SELECT highlight(f, 0, '<', '>') FROM f('fox')", "[red <fox>]"},
		{"CREATE VIRTUAL TABLE r USING rtree(id, a, b); INSERT INTO r VALUES (7, 1, 3); SELECT id FROM r WHERE a < 2", "[7]"},
		{"DELETE FROM f_data", "error: may not be modified"},
		{"PRAGMA integrity_check", "[ok]"},
		{"SELECT name FROM pragma_table_info('t')", "[n] [m]"},
		{"SELEKT", `error: near "SELEKT": syntax error at offset 0: SQLITE_ERROR`},
		{" -- nothing", "error: did not contain a statement"},
		{"SELECT ?", "error: Wrong number of parameter bindings"},
		{"SELECT ?; SELECT 1", "error: only the last"},
		{"SELECT 1\x00; DROP TABLE t", "error: NUL"},
		{"SELECT '" + long + "'", "error: statement too long"},
		{"SELECT 1 /*" + long + "*/ + 1", "error: statement too long"},
		{"SELECT 1 IN (" + strings.Repeat("1, ", len(long)) + "1)", "error: statement too long"},
		{strings.Repeat("SELECT '"+long[:999]+"';", 200) + "SELECT 2", "[2]"},
		{"SELEKT 1; SELECT '" + long + "'", "error: syntax error"},
		{"SELECT zeroblob(5000000) || 'x'", "error: at most 4 MiB"},
		{"SELECT " + strings.Repeat("1+", 90) + "1", "[91]"},
		{"SELECT " + strings.Repeat("1+", 500) + "1", "error: too large"},

		{"ATTACH ':memory:' AS other", "error: cannot be attached"},
		{"VACUUM INTO 'copy'", "error: VACUUM"},
		{"BEGIN", "error: transactionSync"},
		{"COMMIT", "error: transactionSync"},
		{"RELEASE explicit", "error: transactionSync"},
		{"PRAGMA journal_mode = OFF", "error: PRAGMA journal_mode is not allowed"},
		{"PRAGMA Max_Page_Count = 99999999", "error: not allowed"},
		{"PRAGMA writable_schema = ON", "error: not allowed"},
		{"PRAGMA page_size = 512", "error: cannot be set"},
		{"SELECT * FROM pragma_database_list", "error: not allowed"},
		{"UPDATE sqlite_master SET sql = ''", "error: may not be modified"},
		{"CREATE TEMP TABLE x (n)", "error: temporary"},
		{"CREATE TABLE temp.x (n)", "error: temporary"},
		{"SELECT * FROM _cf_KV", "error: prohibited"},
		{"SELECT count(*) FROM _CF_kv", "error: prohibited"},
		{"DROP TABLE _cf_KV", "error: prohibited"},
		{`ALTER TABLE t RENAME TO "_cf_t"`, "error: prohibited"},
		{"ALTER TABLE t RENAME/**/TO-- a comment\n_cf_t", "error: prohibited"},
		{"CREATE TRIGGER spy AFTER INSERT ON _cf_KV BEGIN SELECT 1; END", "error: prohibited"},
		{"CREATE VIEW peek AS SELECT * FROM _cf_KV; SELECT * FROM peek", "error: prohibited"},
		{"SELECT value FROM _cf_KV WHERE key = ?", "error: prohibited"},
	} {
		expect(t, d, c[0], c[1])
	}
	expect(t, d, "SELECT typeof(?), typeof(?), ?, ?", "[blob null 9007199254740993 a\x00b]", []byte(nil), nil, int64(1<<53+1), "a\x00b")
	must(t, d.Commit())
}

func TestDeepStatementsFailAlone(t *testing.T) {
	d := newServer(t).open()
	expect(t, d, "CREATE TABLE t (n); INSERT INTO t VALUES (1)", "")
	must(t, d.Commit())
	chain := "WITH a0 AS (SELECT 1)"
	for i := range 2000 {
		chain += fmt.Sprintf(", a%d AS (SELECT * FROM a%d)", i+1, i)
	}
	expect(t, d, chain+" SELECT * FROM a2000", "error: nested too deep")
	expect(t, d, strings.Repeat("SELECT * FROM (", 900)+"SELECT 1"+strings.Repeat(")", 900), "error: Recursion limit")
	expect(t, d, "SELECT * FROM t", "[1]")
}

func TestCursors(t *testing.T) {
	d := newServer(t).open()
	expect(t, d, "CREATE TABLE t AS SELECT value AS n FROM generate_series(1, 100)", "")
	var open []*Rows
	for range limits.OpenCursors + 1 {
		rows, err := d.Query("SELECT n FROM t")
		must(t, err, d.Commit())
		open = append(open, rows)
	}
	if got := drain(open[0]); !strings.HasSuffix(got, errCursorOld.Error()) {
		t.Errorf("the oldest cursor gave %s", got)
	}
	if got := drain(open[1]); !strings.HasSuffix(got, "[99] [100]") || open[1].Read() != 100 {
		t.Errorf("a cursor read %d rows across commits: %s", open[1].Read(), got)
	}

	rows, err := d.Query("UPDATE t SET n = n + 1 RETURNING n")
	must(t, err, d.Commit())
	if rows.Written() != 100 {
		t.Errorf("an unread UPDATE wrote %d rows", rows.Written())
	}
	if got := run(d, "SELECT json(iif(n < 4, n, '{')) FROM t"); got != "[2] [3] error: malformed JSON: SQLITE_ERROR" {
		t.Errorf("an error did not wait for its row: %s", got)
	}
	must(t, d.Wipe())
	if got := drain(open[2]); !strings.HasSuffix(got, errCursorWiped.Error()) {
		t.Errorf("after a wipe, a cursor gave %s", got)
	}
}

func TestAListGivesEachKeyOnceThoughItIsPutMeanwhile(t *testing.T) {
	const keys = 4 * batchRows
	for _, r := range []Range{{}, {Reverse: true}, {Limit: keys - 1}} {
		for _, value := range [][]byte{{0}, {2}, make([]byte, batchBytes)} {
			d := newServer(t).open()
			for i := range keys {
				must(t, d.Put(fmt.Sprint(i), []byte{1}))
			}
			rows, err := d.List(r)
			must(t, err)
			seen, count := map[any]bool{}, int64(0)
			for row, _ := rows.Next(); row != nil; row, _ = rows.Next() {
				seen[row[0]], count = true, count+1
				must(t, d.Put(row[0].(string), value))
			}
			if want := cmp.Or(r.Limit, keys); count != want || int64(len(seen)) != want {
				t.Errorf("%+v gave %d rows of %d keys, want %d", r, count, len(seen), want)
			}
			d.Close()
		}
	}
}

func TestKeys(t *testing.T) {
	s := newServer(t)
	d := s.open()
	value, err := d.Get("a")
	found, err2 := d.Delete("a")
	rows, err3 := d.List(Range{})
	must(t, err, err2, err3, d.Commit())
	if value != nil || found || drain(rows) != "" || s.commits > 0 {
		t.Fatalf("empty storage gave %q and %t, and committed %d times", value, found, s.commits)
	}
	for _, key := range []string{"", "a", "a\x00", "ab", "a\U0010ffff", "b", "10", "9"} {
		must(t, d.Put(key, []byte{1}))
	}
	for want, r := range map[string]Range{
		`["" "10" "9"]`:                    {End: new("a")},
		`["a" "a\x00" "ab" "a\U0010ffff"]`: {Prefix: "a"},
		`["ab" "a\x00"]`:                   {Prefix: "a", Start: "a\x00", End: new("ac"), Reverse: true},
		`["b"]`:                            {Reverse: true, Limit: 1},
		`[]`:                               {Prefix: "a", Start: "b"},
	} {
		rows, err := d.List(r)
		must(t, err)
		var keys []any
		for row, _ := rows.Next(); row != nil; row, _ = rows.Next() {
			keys = append(keys, row[0])
		}
		if got := fmt.Sprintf("%q", keys); got != want {
			t.Errorf("%+v listed %s, want %s", r, got, want)
		}
	}
}
