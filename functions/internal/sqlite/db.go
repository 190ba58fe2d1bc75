package sqlite

import (
	"cmp"
	"container/list"
	"errors"
	"fmt"
)

// DB is one database. Its first write begins a transaction, which lasts until Commit.
type DB struct {
	engine *Engine
	files  *files
	conn   *connection   // nil until it is needed
	place  *list.Element // in the engine's list, while there is a connection
	broken error

	begun       bool    // SQLite has a transaction open
	wrote       bool    // it holds writes that the script has been told are done
	savepoints  []int64 // the alarm, as each explicit transaction found it
	wasViolated bool    // a deferred foreign key, before the first of those began
	doomed      error   // why SQLite rolled all of those back

	alarm, savedAlarm int64

	// What must outlast a connection.
	statementBytes     int
	pragmas            map[string]string
	lastRowID, changes int64
	earlierChanges     int64
}

// Broken returns why the database can no longer be used, or nil. What was
// committed stands, and can be opened again.
func (d *DB) Broken() error { return d.broken }

// Close drops whatever has not been committed.
func (d *DB) Close() {
	d.disconnect(errClosed)
	d.broken = cmp.Or(d.broken, errClosed)
}

// AllowStatements sets the limit on the length of a statement.
func (d *DB) AllowStatements(bytes int) { d.statementBytes = bytes }

// LastRowID returns the id of the last row that was inserted.
func (d *DB) LastRowID() int64 {
	if d.conn == nil {
		return d.lastRowID
	}
	return d.conn.LastInsertRowID()
}

// Changes returns the number of rows that the last INSERT, UPDATE or DELETE changed.
func (d *DB) Changes() int64 {
	if d.conn == nil {
		return d.changes
	}
	return d.conn.Changes()
}

// TotalChanges returns the number of rows changed since Open.
func (d *DB) TotalChanges() int64 {
	if d.conn == nil {
		return d.earlierChanges
	}
	return d.earlierChanges + d.conn.TotalChanges()
}

// Size returns the bytes in use, which leaves out free pages.
func (d *DB) Size() (int64, error) {
	row, err := d.first("SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count")
	if err != nil {
		return 0, err
	}
	return row[0].(int64) * PageBytes, nil
}

// use is the only way into SQLite. It finds out what a failure left of the transaction.
func (d *DB) use(fn func(*connection) error) (err error) {
	if err := cmp.Or(d.broken, d.doomed); err != nil {
		return err
	}
	defer func() {
		// The library panics when SQLite runs out of memory or of stack.
		if cause := recover(); cause != nil {
			err = d.crash(cause)
		}
		if failed := cmp.Or(d.files.main.err, d.files.space.err); failed != nil {
			d.broken, err = failed, failed
		}
		if d.conn != nil {
			d.engine.account(d.conn.growth())
		}
	}()
	if err := d.connect(); err != nil {
		return err
	}
	if err = fn(d.conn); err != nil && d.begun && d.conn.GetAutocommit() {
		d.lose(err)
	}
	return err
}

// lose notes that the whole transaction is gone, and not just one statement.
func (d *DB) lose(cause error) {
	d.begun = false
	switch {
	case d.wrote:
		d.broken = fmt.Errorf("a failed statement rolled back earlier writes: %w", cause)
	case len(d.savepoints) > 0:
		d.doomed = fmt.Errorf("the transaction was rolled back by an earlier error: %w", cause)
	}
}

// crash abandons a connection that may have stopped anywhere.
func (d *DB) crash(cause any) error {
	err := describePanic(cause)
	if d.files.main.staged {
		d.broken = err // the journal that could undo those pages is not to be trusted
	}
	d.disconnect(err)
	d.files.main.forget()
	if d.begun {
		d.lose(err)
	}
	return err
}

// Wipe empties the database, whatever its size, and deletes the alarm.
func (d *DB) Wipe() error {
	if d.broken != nil {
		return d.broken
	}
	if d.inTransaction() {
		return errors.New("deleteAll() cannot be called within a transaction")
	}
	d.disconnect(errCursorWiped)
	d.files.main.wipe()
	d.begun, d.wrote, d.alarm, d.lastRowID = false, false, 0, 0
	return nil
}
