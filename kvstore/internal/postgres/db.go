// Package postgres keeps a store's pairs, change feed and leases in a
// PostgreSQL database that several processes share.
//
// Writers take turns under the lock on one row, and each adds the next row of
// the feed. So revisions have no holes and become visible in order, which
// neither a sequence nor a notification can promise, and the feed's last row
// is the state of the whole store. The locked row is never updated and the
// feed only appended to, so neither leaves old versions for readers to step over.
//
// The SQL keeps to what CockroachDB and YugabyteDB also document: no LISTEN,
// advisory locks, sequences or stored procedures.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Each kind of work has connections of its own, so that none can starve another.
const (
	MaxReads     = 6
	maxWrites    = 4 // the committer, one Acquire, and the rest for renewals
	MaxSnapshots = 12

	connectTimeout = 2 * time.Second // for each host, unless the URL says
	idleLifetime   = 5 * time.Minute
)

// DB is safe for concurrent use.
type DB struct {
	reads, writes, snapshots *pgxpool.Pool

	hosts     []*pgconn.Config
	primary   primary
	searching sync.Mutex
	acquiring chan struct{} // holds a token while an Acquire wants the writers' lock
}

// Open connects to whichever of url's hosts takes writes, and makes the tables if there are none.
// A process that is far from it allows longer for a connection, and keeps some ready.
func Open(ctx context.Context, url string, far bool, log *slog.Logger) (*DB, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	timeout, ready := connectTimeout, int32(0)
	if far {
		timeout, ready = 2*connectTimeout, 1
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, timeout)
	db := &DB{hosts: eachHost(&config.ConnConfig.Config), acquiring: make(chan struct{}, 1)}
	config.ConnConfig.DialFunc = db.primary.only(config.ConnConfig.DialFunc)
	newPool := func(size, warm int32, session settings) *pgxpool.Pool {
		own := config.Copy()
		own.MaxConns, own.MinConns = size, warm
		own.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
			db.primary.remember(addressOf(conn.PgConn()))
			ctx, cancel := context.WithTimeout(ctx, callTimeout)
			defer cancel()
			_, err := conn.Exec(ctx, applySettings, append([]any{unprepared}, session.arguments(false)...)...)
			return err
		}
		pool, _ := pgxpool.NewWithConfig(context.WithoutCancel(ctx), own) // fails only for a size of zero
		return pool
	}
	db.reads, db.writes = newPool(MaxReads, 3*ready, briefSession()), newPool(maxWrites, ready, briefSession())
	db.snapshots = newPool(MaxSnapshots, ready, openEndedSession())
	if err = db.prepare(ctx); err == nil {
		err = db.warn(ctx, log)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func parse(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	// The parser's own error quotes the URL, and an @ out of place is the end of a password.
	if err != nil || strings.Contains(config.ConnConfig.Host+config.ConnConfig.Database, "@") {
		return nil, errors.New("the database's URL is not valid: it should be like postgres://USER:PASSWORD@HOST:PORT,HOST:PORT/DATABASE?sslmode=verify-full, " +
			"with punctuation in the password percent-encoded, and any file that it names readable")
	}
	config.MinIdleConns, config.MaxConnIdleTime = 0, idleLifetime
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false } // a call that meets a dead connection tries another
	conn := config.ConnConfig
	conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite // a standby's answers may be stale
	conn.OnNotice = noteWarning
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "ledge"
	}
	return config, nil
}

// Close waits for open cursors, and ends every connection.
func (db *DB) Close() {
	for _, pool := range db.pools() {
		pool.Close()
	}
}

func (db *DB) pools() []*pgxpool.Pool { return []*pgxpool.Pool{db.reads, db.writes, db.snapshots} }
