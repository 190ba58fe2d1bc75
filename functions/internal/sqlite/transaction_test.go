package sqlite

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// shrinkCache makes a few megabytes behave as gigabytes do.
func shrinkCache(t *testing.T, d *DB) {
	_, err := d.own("PRAGMA cache_size = 20")
	must(t, err)
}

func TestLargeTransactionIsAtomic(t *testing.T) {
	s := newServer(t)
	d := s.open()
	shrinkCache(t, d)
	expect(t, d, "CREATE TABLE t AS SELECT 1 AS n, randomblob(900) AS pad FROM generate_series(1, 5000)", "")
	must(t, d.Commit())
	const sum, update = "SELECT sum(n) FROM t", "UPDATE t SET n = n + 1"

	must(t, d.Begin())
	expect(t, d, update, "")
	must(t, d.Begin())
	expect(t, d, update+"; CREATE INDEX i ON t (pad); DELETE FROM t WHERE rowid % 2", "")
	must(t, d.Rollback(), d.Commit())
	expect(t, d, sum, "[10000]")
	must(t, d.Rollback(), d.Commit())
	expect(t, d, sum, "[5000]")
	if s.stages == 0 || s.spills == 0 || d.files.space.last != 0 {
		t.Errorf("%d stages, %d spills, %d blocks kept", s.stages, s.spills, d.files.space.last)
	}

	expect(t, d, update, "")
	d.Close() // with most of it staged
	d, s.reads = s.open(), 0
	expect(t, d, "SELECT n FROM t WHERE rowid = 4000", "[1]")
	if s.reads > 8 {
		t.Errorf("waking for one row read %d pages", s.reads)
	}
	shrinkCache(t, d)
	expect(t, d, update+"; CREATE INDEX i ON t (pad)", "")
	must(t, d.Commit())
	d = s.open()
	expect(t, d, sum, "[10000]")
	expect(t, d, "PRAGMA integrity_check", "[ok]")
}

func TestRandomHistoryMatchesAModel(t *testing.T) {
	type model struct {
		pairs map[string]int // to the length of the value
		alarm int64
	}
	snapshot := func(m model) model { return model{maps.Clone(m.pairs), m.alarm} }
	random := rand.New(rand.NewPCG(8, 8))
	s := newServer(t)
	d := s.open()
	now := model{pairs: map[string]int{}}
	durable, saved := snapshot(now), []model(nil)
	for step := range 3000 {
		key := fmt.Sprint(random.IntN(30))
		switch op := random.IntN(100); {
		case op < 40:
			now.pairs[key] = 1 + random.IntN(1<<random.IntN(21))
			must(t, d.Put(key, make([]byte, now.pairs[key])))
		case op < 50:
			delete(now.pairs, key)
			_, err := d.Delete(key)
			must(t, err)
		case op < 55:
			now.alarm = int64(step)
			d.SetAlarm(now.alarm)
		case op < 63:
			saved = append(saved, snapshot(now))
			must(t, d.Begin())
		case op < 70 && len(saved) > 0:
			saved = saved[:len(saved)-1]
			must(t, d.Release())
		case op < 77 && len(saved) > 0:
			now, saved = saved[len(saved)-1], saved[:len(saved)-1]
			must(t, d.Rollback())
		case op < 96:
			if must(t, d.Commit()); len(saved) == 0 {
				durable = snapshot(now)
			}
		case op < 97 && len(saved) == 0:
			now = model{pairs: map[string]int{}}
			must(t, d.Wipe())
		default:
			d.Close()
			d, now, saved = s.open(), snapshot(durable), nil
			shrinkCache(t, d)
			expect(t, d, "PRAGMA integrity_check", "[ok]")
		}
		if value, err := d.Get(key); err != nil || len(value) != now.pairs[key] || d.Alarm() != now.alarm {
			t.Fatalf("step %d: %d bytes and alarm %d (%v), want %d and %d", step, len(value), d.Alarm(), err, now.pairs[key], now.alarm)
		}
	}
}

func TestLostTransaction(t *testing.T) {
	for name, c := range map[string][2]string{
		"rollback": {"INSERT OR ROLLBACK INTO t VALUES (1)", "error: UNIQUE"},
		"quota":    {"INSERT INTO t VALUES (zeroblob(1000000))", "error: at most 1 GiB"},
		"memory":   {"SELECT " + strings.Repeat("zeroblob(4e6) || random(), ", 20) + "1", "error: SQLITE_NOMEM"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			d := s.open()
			expect(t, d, "CREATE TABLE t (n UNIQUE); INSERT INTO t VALUES (1)", "")
			fail := func() {
				_, err := d.own("PRAGMA max_page_count = 100")
				must(t, err)
				expect(t, d, c[0], c[1])
			}
			must(t, d.Commit())
			fail()

			must(t, d.Begin())
			expect(t, d, "INSERT INTO t VALUES (2)", "")
			fail()
			expect(t, d, "INSERT INTO t VALUES (3)", "error: rolled back by an earlier error")
			if d.Release() == nil {
				t.Error("a transaction that was rolled back was released")
			}
			must(t, d.Commit())

			expect(t, d, "INSERT INTO t VALUES (4)", "")
			if fail(); d.Commit() == nil {
				t.Error("the loss of a write went unreported")
			}
			expect(t, s.open(), "SELECT * FROM t", "[1]")
		})
	}
}

func TestDeferredForeignKeys(t *testing.T) {
	d := newServer(t).open()
	expect(t, d, "CREATE TABLE p (id PRIMARY KEY); CREATE TABLE c (p REFERENCES p)", "")
	must(t, d.Commit())
	expect(t, d, "PRAGMA defer_foreign_keys = ON; INSERT INTO c VALUES (1); INSERT INTO p VALUES (1)", "")
	must(t, d.Commit())
	expect(t, d, "INSERT INTO c VALUES (2)", "error: FOREIGN KEY")
	must(t, d.Begin())
	expect(t, d, "PRAGMA defer_foreign_keys = ON; INSERT INTO c VALUES (2)", "")
	if err := d.Release(); !errors.Is(err, errForeignKey) {
		t.Errorf("released a violation: %v", err)
	}
	must(t, d.Commit())
	expect(t, d, "SELECT * FROM c", "[1]")
}

func TestPagerFailureBreaksTheDatabase(t *testing.T) {
	s := newServer(t)
	d := s.open()
	must(t, d.Put("k", []byte{1}), d.Commit())
	s.failure = errors.New("fenced")
	d = s.open()
	if _, err := d.Get("k"); !errors.Is(err, s.failure) || !errors.Is(d.Commit(), s.failure) {
		t.Errorf("got %v, then %v", err, d.Broken())
	}
}

func TestOverrunStopsAStatement(t *testing.T) {
	s := newServer(t)
	s.overrunAfter = 50
	expect(t, s.open(), "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c", "error: SQLITE_INTERRUPT")
}

func TestIdleDatabasesGiveMemoryBack(t *testing.T) {
	s := newServer(t)
	first := s.open()
	expect(t, first, "PRAGMA foreign_keys = OFF; CREATE TABLE t (n); INSERT INTO t (rowid) VALUES (7)", "")
	must(t, first.Commit())
	all := []*DB{first}
	for range 150 {
		d := s.open()
		expect(t, d, "SELECT count(*) FROM t", "[1]")
		must(t, d.Commit())
		all = append(all, d)
	}
	if first.conn != nil || s.held > limits.SQLIdleBytes || s.held < limits.SQLIdleBytes/2 {
		t.Errorf("%d connections hold %d bytes", s.engine.connected.Len(), s.held)
	}
	expect(t, first, "SELECT last_insert_rowid(), foreign_keys FROM pragma_foreign_keys", "[7 0]")
	for _, d := range all {
		d.Close()
	}
	if s.held != 0 {
		t.Errorf("%d bytes are held after closing", s.held)
	}
}

func TestSmallWriteCommitsOnePage(t *testing.T) {
	s := newServer(t)
	d := s.open()
	must(t, d.Put("n", []byte{1}), d.Commit(), d.Put("n", []byte{2}), d.Commit())
	if len(s.last.Pages) != 1 {
		t.Errorf("committed %d pages", len(s.last.Pages))
	}
	if must(t, d.Wipe(), d.Commit()); s.last.Size != 0 || len(s.committed) != 0 {
		t.Errorf("a wipe left %d pages", s.last.Size)
	}
}
