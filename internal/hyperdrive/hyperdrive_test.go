//go:build e2e

package hyperdrive_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/internal/hyperdrive"
	"github.com/ledgestore/ledge/internal/pgtest"
	"github.com/ledgestore/ledge/internal/storetest"
	"github.com/ledgestore/ledge/kvstore"
)

type rig struct {
	*testing.T
	db    *pgtest.Server
	meta  *kvstore.Store
	pools *hyperdrive.Pools
}

func (r rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// create makes a config named after the test.
func (r rig) create(connections int) {
	r.Helper()
	c, err := hyperdrive.Parse(r.db.URL())
	r.must(err)
	c.Name, c.Connections = r.Name(), connections
	_, err = r.pools.Create(r.Context(), c)
	r.must(err)
}

func (r rig) connect(parameters string) *pgx.Conn {
	r.Helper()
	config, err := pgx.ParseConfig("postgres://anyone:anything@127.0.0.1/any?sslmode=disable" + parameters)
	r.must(err)
	config.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) { return r.pools.Connect(ctx, r.Name()) }
	conn, err := pgx.ConnectConfig(r.Context(), config)
	r.must(err)
	r.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func (r rig) value(conn *pgx.Conn, sql string, args ...any) string {
	r.Helper()
	var value any
	r.must(conn.QueryRow(r.Context(), sql, args...).Scan(&value))
	return fmt.Sprint(value)
}

func (r rig) exec(conn *pgx.Conn, sql string) {
	r.Helper()
	_, err := conn.Exec(r.Context(), sql)
	r.must(err)
}

func TestPostgresPool(t *testing.T) {
	store := storetest.New(t)
	r := rig{db: pgtest.Start(t, "fsync=off"), meta: store.Meta, pools: hyperdrive.New(store.Meta, store.Secrets)}
	defer r.pools.Close()
	for name, test := range map[string]func(rig){
		"sessions share a connection but no state":     sharing,
		"transactions do not mix":                      transactions,
		"an abandoned transaction rolls back":          abandoned,
		"large values and COPY stream":                 streaming,
		"a query can be cancelled":                     cancelling,
		"the database restarts":                        restarting,
		"a pipeline outlasts a transaction's time":     pipelining,
		"a Flush holds no connection":                  flushing,
		"statements are bounded for the pool":          hoarding,
		"a failure does not say where the database is": unreachable,
		"configs": configs,
	} {
		t.Run(name, func(t *testing.T) {
			r.T = t
			test(r)
		})
	}
}

func sharing(r rig) {
	r.create(1)
	a, b := r.connect("&search_path=mine"), r.connect("")
	r.exec(a, "SET statement_timeout = 12345; CREATE TEMP TABLE private (n int)")
	for i := range 3 { // the statements are prepared once, by name
		if got := r.value(a, "SELECT current_setting('search_path') || $1::int", i); got != fmt.Sprint("mine", i) {
			r.Errorf("a sees %q", got)
		}
		if got := r.value(b, "SELECT current_setting('statement_timeout') || coalesce(to_regclass('private')::text, '') || $1::int", i); got != fmt.Sprint("0", i) {
			r.Errorf("b sees %q", got)
		}
	}
	if x, y := r.value(a, "SELECT pg_backend_pid()"), r.value(b, "SELECT pg_backend_pid()"); x != y {
		r.Errorf("a pool of one has the connections %s and %s", x, y)
	}
}

func transactions(r rig) {
	r.create(3)
	r.db.Query("CREATE TABLE total (n int); INSERT INTO total VALUES (0)")
	var group errgroup.Group
	for range 12 {
		conn := r.connect("")
		group.Go(func() (err error) {
			for i := 0; i < 20 && err == nil; i++ {
				err = pgx.BeginFunc(r.Context(), conn, func(tx pgx.Tx) error {
					var n int
					if err := tx.QueryRow(r.Context(), "SELECT n FROM total FOR UPDATE").Scan(&n); err != nil {
						return err
					}
					_, err := tx.Exec(r.Context(), "UPDATE total SET n = $1", n+1)
					return err
				})
			}
			return err
		})
	}
	if r.must(group.Wait()); r.db.Query("SELECT n FROM total") != "240" {
		r.Errorf("the total is %s", r.db.Query("SELECT n FROM total"))
	}
}

func abandoned(r rig) {
	r.create(1)
	a := r.connect("")
	r.exec(a, "BEGIN; CREATE TABLE never (n int)")
	r.must(a.PgConn().Conn().Close())
	b := r.connect("")
	if _, err := b.Exec(r.Context(), "SELECT nonsense($1)", 1); err == nil || !strings.Contains(err.Error(), "nonsense") {
		r.Errorf("a bad query gave %v", err)
	}
	if got := r.value(b, "SELECT to_regclass('never') IS NULL"); got != "true" {
		r.Error("the next session is inside the abandoned transaction")
	}
}

func streaming(r rig) {
	r.create(1)
	a, b := r.connect(""), r.connect("")
	large := strings.Repeat("ledge", 2<<20)
	if r.value(a, "SELECT $1::text", large) != large {
		r.Error("a large value changed")
	}
	r.exec(a, "CREATE TABLE copied (n int)")
	_, err := a.PgConn().CopyFrom(r.Context(), strings.NewReader(strings.Repeat("1\n", 50000)), "COPY copied FROM STDIN")
	if r.must(err); r.value(b, "SELECT count(*) FROM copied") != "50000" {
		r.Error("rows are missing")
	}
}

func cancelling(r rig) {
	r.create(1)
	conn, done := r.connect(""), make(chan error)
	go func() { done <- conn.PgConn().Exec(r.Context(), "SELECT pg_sleep(50)").Close() }()
	for r.db.Query("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == "0" {
		time.Sleep(10 * time.Millisecond)
	}
	r.must(conn.PgConn().CancelRequest(r.Context()))
	if err := <-done; err == nil || !strings.Contains(err.Error(), "57014") || r.value(conn, "SELECT 1") != "1" {
		r.Errorf("the query ended with %v", err)
	}
}

func restarting(r rig) {
	r.create(2)
	conn := r.connect("")
	r.value(conn, "SELECT $1::int", 1)
	time.Sleep(1100 * time.Millisecond) // the loan ends just after its answer, and the connection is then trusted for a second
	r.db.Restart()
	if got := r.value(conn, "SELECT $1::int", 2); got != "2" {
		r.Errorf("got %s", got)
	}
}

func pipelining(r rig) {
	r.create(1)
	restore := r.pools.SetLoanTime(1500 * time.Millisecond)
	conn := r.connect("")
	restore()
	pipeline := conn.PgConn().StartPipeline(r.Context())
	for range 16 {
		pipeline.SendQueryParams("SELECT pg_sleep(0.1)", nil, nil, nil, nil)
		pipeline.SendPipelineSync()
	}
	r.must(pipeline.Flush())
	r.must(pipeline.Close())
	if _, err := conn.Exec(r.Context(), "SELECT pg_sleep(50)"); err == nil || !strings.Contains(err.Error(), "took longer") {
		r.Errorf("a long transaction ended with %v", err)
	}
}

func flushing(r rig) {
	r.create(1)
	a, b := r.connect(""), r.connect("")
	a.PgConn().Frontend().Send(&pgproto3.Flush{})
	r.must(a.PgConn().Frontend().Flush())
	for range 2 { // the first may overtake the Flush
		r.value(b, "SELECT 1")
	}
}

func hoarding(r rig) {
	r.create(1)
	conn := r.connect("")
	var err error
	for i := 0; i <= 1000 && err == nil; i++ {
		_, err = conn.Prepare(r.Context(), fmt.Sprint("s", i), "")
	}
	if err == nil || !strings.Contains(err.Error(), "at most 1000 statements") {
		r.Errorf("one statement too many: %v", err)
	}

	hoard := func() error {
		_, err := r.connect("").PgConn().Prepare(r.Context(), "large", "SELECT 1 --"+strings.Repeat("x", 4<<20-100), nil)
		return err
	}
	for range 32 {
		r.must(hoard())
	}
	if hoard() == nil {
		r.Error("a pool keeps more than 128 MiB of statements")
	}
	r.value(r.connect(""), "SELECT $1::int", 1)
}

func unreachable(r rig) {
	r.db.Query("CREATE ROLE leaver LOGIN PASSWORD 'secret'")
	c, err := hyperdrive.Parse(r.db.URL())
	r.must(err)
	c.Name, c.Origin.User, c.Origin.Password = r.Name(), "leaver", "secret"
	_, err = r.pools.Create(r.Context(), c)
	r.must(err)
	r.db.Query("DROP ROLE leaver")

	conn, err := r.pools.Connect(r.Context(), r.Name())
	r.must(err)
	defer conn.Close()
	driver := pgproto3.NewFrontend(conn, conn)
	driver.Send(&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "any"}})
	r.must(driver.Flush())
	answer, err := driver.Receive()
	r.must(err)
	if failure, ok := answer.(*pgproto3.ErrorResponse); !ok || failure.Code != "28P01" || strings.Contains(failure.Message, c.Origin.Host) {
		r.Errorf("the driver was told %+v", answer)
	}
}

func configs(r rig) {
	r.create(0)
	r.must(r.meta.Each(r.Context(), "", func(e kvstore.Entry) error {
		if strings.Contains(string(e.Value), pgtest.Password) {
			return fmt.Errorf("the password is readable in %q", e.Key)
		}
		return nil
	}))
	for want, change := range map[string]func(*hyperdrive.Config){
		"password authentication failed": func(c *hyperdrive.Config) { c.Origin.Password = "wrong" },
		"only PostgreSQL":                func(c *hyperdrive.Config) { c.Origin.Scheme = "mysql" },
		"refused TLS":                    func(c *hyperdrive.Config) { c.TLS.Mode = "require" },
		"connection limit":               func(c *hyperdrive.Config) { c.Connections = 101 },
	} {
		_, err := r.pools.Update(r.Context(), r.Name(), func(c *hyperdrive.Config) error { change(c); return nil })
		if !errors.Is(err, hyperdrive.ErrInvalid) || !strings.Contains(err.Error(), want) {
			r.Errorf("want %q, got %v", want, err)
		}
	}
	conn := r.connect("")
	deleted, err := r.pools.Delete(r.Context(), r.Name())
	r.must(err)
	if _, err := r.pools.Connect(r.Context(), deleted.ID); !errors.Is(err, hyperdrive.ErrNotFound) || deleted.Origin.Password != "" {
		r.Errorf("after deleting %+v: %v", deleted, err)
	}
	if conn.Ping(r.Context()) == nil {
		r.Error("a session outlived its config")
	}
}
