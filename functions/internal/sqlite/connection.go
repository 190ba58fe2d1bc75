package sqlite

import (
	"context"
	"fmt"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/ext/rtree"
	"github.com/ncruces/go-sqlite3/vfs"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// connection is an instance of SQLite, with a memory of its own that never shrinks.
type connection struct {
	*sqlite3.Conn
	authority
	memory

	idle    map[statementKey]*statement // prepared, and not in use
	cursors []*Rows                     // that hold a statement, the oldest first
}

func (d *DB) connect() error {
	if d.conn != nil {
		d.engine.connected.MoveToBack(d.place)
		return nil
	}
	d.engine.trim()
	vfs.Register(d.files.name(), d.files)
	ctx := sqlite3.WithMaxMemory(context.Background(), limits.SQLMemoryBytes)
	conn, err := sqlite3.OpenContext(ctx, "file:main?vfs="+d.files.name())
	if err != nil {
		vfs.Unregister(d.files.name())
		return describe(err)
	}
	d.conn = &connection{Conn: conn, idle: map[statementKey]*statement{}}
	d.place = d.engine.connected.PushBack(d)
	conn.SetLastInsertRowID(d.lastRowID)
	if err := d.conn.configure(d.pragmas); err != nil {
		d.disconnect(nil)
		return describe(err)
	}
	conn.SetInterrupt(interrupt{ctx, d.engine.guard})
	return nil
}

func (c *connection) configure(pragmas map[string]string) error {
	for _, extend := range []func(*sqlite3.Conn) error{c.find, fts5.Register, rtree.Register} {
		if err := extend(c.Conn); err != nil {
			return err
		}
	}
	// Double-quoted strings are accepted on Cloudflare, so schemas have them.
	for _, option := range []sqlite3.DBConfig{sqlite3.DBCONFIG_DEFENSIVE, sqlite3.DBCONFIG_TRUSTED_SCHEMA, sqlite3.DBCONFIG_DQS_DDL, sqlite3.DBCONFIG_DQS_DML} {
		if _, err := c.Config(option, true); err != nil {
			return err
		}
	}
	c.Limit(sqlite3.LIMIT_ATTACHED, 0)
	c.Limit(sqlite3.LIMIT_LENGTH, limits.RowBytes)
	c.Limit(sqlite3.LIMIT_COLUMN, limits.SQLColumns)
	c.Limit(sqlite3.LIMIT_VARIABLE_NUMBER, limits.SQLParameters)
	c.Limit(sqlite3.LIMIT_EXPR_DEPTH, limits.SQLDepth)
	c.Limit(sqlite3.LIMIT_COMPOUND_SELECT, limits.SQLCompoundTerms)
	c.Limit(sqlite3.LIMIT_TRIGGER_DEPTH, limits.SQLTriggerDepth)
	c.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, limits.SQLPatternBytes)

	// With an exclusive lock the cache stays valid, and a commit need not write
	// the first page to count itself. Durability is the Pager's job, not a sync's.
	setup := fmt.Sprintf(`PRAGMA page_size = %d; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = TRUNCATE;
		PRAGMA synchronous = OFF; PRAGMA temp_store = FILE; PRAGMA cache_size = %d; PRAGMA max_page_count = %d;`,
		PageBytes, limits.SQLCacheBytes/PageBytes, limits.DatabaseBytes/PageBytes)
	for name, value := range pragmas {
		setup += fmt.Sprintf("PRAGMA %s = %s;", name, sqlite3.Quote(value))
	}
	if err := c.Exec(setup); err != nil {
		return err
	}
	return c.SetAuthorizer(c.authorize)
}

// disconnect ends the connection without a rollback, which could take long.
// It fails unfinished cursors with cause.
func (d *DB) disconnect(cause error) {
	c := d.conn
	if c == nil {
		return
	}
	d.lastRowID, d.changes, d.earlierChanges = d.LastRowID(), d.Changes(), d.TotalChanges()
	for _, rows := range c.cursors {
		rows.statement, rows.err = nil, cause
	}
	d.engine.connected.Remove(d.place)
	d.engine.account(-int64(c.accounted))
	d.conn, d.place = nil, nil
	c.free()
	vfs.Unregister(d.files.name())
}

// interrupt is polled by SQLite every thousand steps.
type interrupt struct {
	context.Context
	guard Guard
}

func (i interrupt) Err() error {
	if i.guard.Overrun() {
		return context.Canceled
	}
	return nil
}
