package postgres

import (
	"bytes"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/ledgestore/ledge/kvstore/internal/index"
)

// Cursor walks the pairs under a prefix in byte order, as of one snapshot.
type Cursor struct {
	snapshot    *snapshot // nil once let go
	onePass     bool
	prefix, end []byte
	page        page
	at          int
	err         error
}

// Scan returns a cursor, which needs a Seek before use and a Close after, and
// the news from a position up to its snapshot. A cursor for onePass promises
// no second Seek and no Beside, and gives its connection back with its last page.
func (db *DB) Scan(ctx context.Context, from Position, prefix []byte, onePass bool) (*Cursor, *News, error) {
	c, news, limit := &Cursor{onePass: onePass, prefix: prefix, end: endOf(prefix)}, new(News), firstPageRows
	if onePass {
		limit *= pageGrowth
	}
	conn, err := db.start(ctx, db.snapshots, callTimeout, func(timed context.Context, conn *pgx.Conn) error {
		flight := new(pgx.Batch)
		flight.Queue(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`)
		news.ask(flight, from)
		c.page.ask(flight, prefix, c.end, limit)
		return send(timed, conn, flight)
	})
	if err != nil {
		return nil, nil, err
	}
	c.snapshot = &snapshot{db: db, conn: conn, users: 1}
	return c, news, nil
}

// Beside returns a cursor under another prefix, in the same snapshot as c.
func (c *Cursor) Beside(prefix []byte) *Cursor {
	c.snapshot.retain()
	return &Cursor{snapshot: c.snapshot, prefix: prefix, end: endOf(prefix)}
}

// Seek moves to the first pair at or after key, and reports whether there is one.
func (c *Cursor) Seek(key []byte) bool {
	if bytes.Compare(key, c.prefix) < 0 {
		key = c.prefix
	}
	var found bool
	if c.at, found = c.page.find(key); !found {
		c.load(key, firstPageRows)
	}
	return c.settle()
}

// Next moves to the following pair, and reports whether there is one.
func (c *Cursor) Next() bool {
	if c.at++; c.at == len(c.page.rows) && !c.page.last {
		c.load(append(slices.Clip(c.page.rows[c.at-1].Key), 0), min(c.page.limit*pageGrowth, maxPageRows))
	}
	return c.settle()
}

func (c *Cursor) load(from []byte, limit int) {
	if c.at = 0; c.err == nil {
		flight := new(pgx.Batch)
		c.page.ask(flight, from, c.end, limit)
		c.err = c.snapshot.send(flight)
	}
}

func (c *Cursor) settle() bool {
	if c.onePass && c.page.last {
		c.Close()
	}
	if c.err != nil || c.at >= len(c.page.rows) {
		return false
	}
	c.err = c.page.rows[c.at].verify()
	return c.err == nil
}

// Pair returns the current pair.
func (c *Cursor) Pair() index.Pair { return c.page.rows[c.at].Pair }

// Err returns what stopped the cursor short, if anything did.
func (c *Cursor) Err() error { return c.err }

// Close lets the snapshot go.
func (c *Cursor) Close() {
	if c.snapshot != nil {
		c.snapshot.release()
		c.snapshot = nil
	}
}
