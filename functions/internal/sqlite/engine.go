// Package sqlite runs SQLite inside a runner, on pages that the server keeps.
//
// SQLite sees an ordinary file with a rollback journal. Nothing that it writes
// counts until Commit hands the Pager a Change, so the journal serves only to
// roll back and need not survive a crash. A database is opened when it is first
// used and reads only the pages that it needs, so its size does not slow that.
package sqlite

import (
	"container/list"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Guard holds SQL to the limits of the script that runs it.
type Guard interface {
	// Overrun reports whether the work in progress should be given up.
	Overrun() bool
	// Account is told of memory taken, or given back, outside Go's heap.
	Account(bytes int64)
}

// Engine shares a runner's memory among its databases. It and they belong to one goroutine.
type Engine struct {
	guard     Guard
	connected list.List // of *DB, the least recently used first
	bytes     int64     // that they hold
}

// NewEngine returns an engine with no databases.
func NewEngine(guard Guard) *Engine { return &Engine{guard: guard} }

// Open returns the database that pager keeps, given the size and the alarm of its last Change.
func (e *Engine) Open(pager Pager, scratch Scratch, size uint32, alarm int64) *DB {
	return &DB{
		engine:         e,
		files:          &files{main: mainFile{pager: pager, size: size, base: size}, space: space{scratch: scratch}},
		alarm:          alarm,
		savedAlarm:     alarm,
		statementBytes: limits.StatementBytes,
	}
}

func (e *Engine) account(bytes int64) {
	if bytes != 0 {
		e.bytes += bytes
		e.guard.Account(bytes)
	}
}

// trim closes connections, which is the only way to get SQLite's memory back.
// Cursors that scripts left unfinished go only when there is no other room.
func (e *Engine) trim() {
	e.trimTo(limits.SQLIdleBytes, func(d *DB) bool { return len(d.conn.cursors) == 0 })
	e.trimTo(limits.SQLMemoryBytes, func(*DB) bool { return true })
}

func (e *Engine) trimTo(bytes int64, may func(*DB) bool) {
	for at := e.connected.Front(); at != nil && e.bytes > bytes; {
		d := at.Value.(*DB)
		if at = at.Next(); !d.begun && may(d) {
			d.disconnect(errCursorEvicted)
		}
	}
}
