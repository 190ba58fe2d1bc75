package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore/internal/journal"
)

// ErrUnavailable means that the database did not do what it was asked.
var ErrUnavailable = errors.New("the metadata database is unavailable")

// PostgreSQL's error codes.
const (
	readOnly       = "25006"
	undefinedTable = "42P01"
	diskFull       = "53100"
	dataCorrupted  = "XX001"
	indexCorrupted = "XX002"
)

type work func(context.Context, *pgx.Conn) error

// call runs fn, which must be safe to repeat, on one of pool's connections.
func (db *DB) call(ctx context.Context, pool *pgxpool.Pool, fn work) error {
	conn, err := db.start(ctx, pool, callTimeout, fn)
	if err == nil {
		conn.Release()
	}
	return err
}

// start is call for work that goes on: it returns the connection. If the
// server turns out to have gone, there is a second attempt, on any host.
func (db *DB) start(ctx context.Context, pool *pgxpool.Pool, timeout time.Duration, fn work) (*pgxpool.Conn, error) {
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for first := true; ; first = false {
		tried := db.primary.last.Load()
		conn, err := pool.Acquire(timed)
		if err == nil {
			if err = fn(timed, conn.Conn()); err == nil {
				return conn, nil
			}
		}
		var gone bool
		switch {
		case ctx.Err() != nil:
			if conn != nil {
				hangUp(conn)
			}
			return nil, ctx.Err()
		case conn == nil:
			if tried != nil {
				db.primary.doubt(tried.address)
			}
			gone = errors.Is(err, errNotPrimary)
		default:
			gone = db.discard(conn, err)
		}
		if !gone || !first || timed.Err() != nil {
			return nil, explain(err)
		}
	}
}

// discard ends a connection that failed with err, and reports whether its
// server seems to be gone. Then so are the idle ones, and they are ended too.
func (db *DB) discard(conn *pgxpool.Conn, err error) (gone bool) {
	if gone = conn.Conn().IsClosed() || codeOf(err) == readOnly; gone {
		db.primary.doubt(addressOf(conn.Conn().PgConn()))
		for _, pool := range db.pools() {
			pool.Reset()
		}
	}
	hangUp(conn)
	return gone
}

// hangUp takes conn out of its pool first, which would keep its place for as
// long as a silent server is waited for.
func hangUp(conn *pgxpool.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Hijack().Close(ctx)
}

// explain gives err the class that callers act on. The driver's own causes are
// kept only as text: its io.EOF or its deadline is not the caller's.
func explain(err error) error {
	class := ErrUnavailable
	switch code := codeOf(err); {
	case err == nil, errors.Is(err, journal.ErrUnknown), errors.Is(err, drive.ErrCorrupt):
		return err
	case code == diskFull:
		class = drive.ErrNoSpace
	case code == dataCorrupted, code == indexCorrupted:
		class = drive.ErrCorrupt
	}
	return fmt.Errorf("%w: PostgreSQL: %s", class, err.Error())
}

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}
