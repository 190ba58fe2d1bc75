package sqlite

import (
	"cmp"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Alarm returns when the alarm is set for, in Unix milliseconds, or zero.
func (d *DB) Alarm() int64 { return d.alarm }

// SetAlarm is a write like any other: it is committed or rolled back with them.
func (d *DB) SetAlarm(at int64) { d.alarm = at }

// inTransaction reports whether an explicit transaction is open.
func (d *DB) inTransaction() bool { return len(d.savepoints) > 0 }

// Commit hands the Pager everything written since the last one. It does nothing
// while an explicit transaction is open. An error breaks the database.
func (d *DB) Commit() error {
	if d.broken != nil || d.inTransaction() {
		return d.broken
	}
	if d.begun {
		d.broken = d.use(func(c *connection) error { return c.control("COMMIT") })
		d.begun, d.wrote = false, false
	}
	d.files.endTransaction()
	if d.broken == nil && (d.files.main.changed() || d.alarm != d.savedAlarm) {
		d.broken, d.savedAlarm = d.files.main.commit(d.alarm), d.alarm
	}
	if d.broken == nil {
		d.engine.trim()
	}
	return d.broken
}

func (d *DB) beginImplicit() error {
	if d.begun {
		return nil
	}
	err := d.conn.control("BEGIN")
	d.begun = err == nil
	return err
}

// Begin starts an explicit transaction, which may be inside another. One call
// of Release or Rollback ends it, whatever that returns.
func (d *DB) Begin() error {
	if len(d.savepoints) == limits.Savepoints {
		return fmt.Errorf("transactions cannot be nested more than %d deep", limits.Savepoints)
	}
	return d.use(func(c *connection) error {
		if err := d.beginImplicit(); err != nil {
			return err
		}
		if err := c.control("SAVEPOINT explicit"); err != nil {
			return err
		}
		if !d.inTransaction() {
			d.wasViolated = c.violated()
		}
		d.savepoints = append(d.savepoints, d.alarm)
		return nil
	})
}

// Release keeps the writes of the innermost explicit transaction, for the next
// Commit. If it cannot, it rolls them back.
func (d *DB) Release() error {
	outermost := len(d.savepoints) == 1
	err := d.use(func(c *connection) error {
		// Left to Commit, a violation would break the database.
		if outermost && !d.wasViolated && c.violated() {
			return errForeignKey
		}
		return c.control("RELEASE explicit")
	})
	if err != nil {
		return cmp.Or(d.Rollback(), err)
	}
	d.savepoints = d.savepoints[:len(d.savepoints)-1]
	d.wrote = d.wrote || outermost && d.conn.TxnState("main") == sqlite3.TXN_WRITE
	return nil
}

// violated reports whether any deferred foreign key is unsatisfied.
func (c *connection) violated() bool {
	n, _, _ := c.Status(sqlite3.DBSTATUS_DEFERRED_FKS, false) // fails only for an unknown counter
	return n != 0
}

// Rollback undoes the innermost explicit transaction. An error breaks the database.
func (d *DB) Rollback() error {
	last := len(d.savepoints) - 1
	if d.doomed == nil {
		d.broken = d.use(func(c *connection) error {
			if last == 0 && !d.wrote { // so that there is nothing to commit
				d.begun = false
				return c.control("ROLLBACK")
			}
			if err := c.control("ROLLBACK TO explicit"); err != nil {
				return err
			}
			return c.control("RELEASE explicit")
		})
	}
	d.alarm, d.savepoints = d.savepoints[last], d.savepoints[:last]
	if last == 0 {
		d.doomed = nil
	}
	return d.broken
}
