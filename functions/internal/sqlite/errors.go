package sqlite

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Scripts match on the words and the codes of some of these, which are Cloudflare's.
var (
	errClosed        = errors.New("the database is closed")
	errCursorWiped   = errors.New("the SQL cursor was closed by deleteAll()")
	errCursorEvicted = errors.New("the SQL cursor was closed to free memory: read cursors to their end")
	errCursorOld     = fmt.Errorf("the SQL cursor was closed because %d newer ones are open: read cursors to their end", limits.OpenCursors)
	errForeignKey    = errors.New("FOREIGN KEY constraint failed: SQLITE_CONSTRAINT (extended: SQLITE_CONSTRAINT_FOREIGNKEY)")
	errBindings      = errors.New("Wrong number of parameter bindings for SQL query.") //nolint:staticcheck // see above
	errNoStatement   = errors.New("SQL code did not contain a statement.")             //nolint:staticcheck // see above
	errEarlyBindings = errors.New("of several SQL statements in one call, only the last can have parameters")
	errNUL           = errors.New("SQL code cannot contain a NUL character: bind the value instead")
)

// describe words SQLite's error as "message: SQLITE_CODE".
func describe(err error) error { return describeAt(err, "") }

// describeAt also says where in sql the error is, if SQLite knows.
func describeAt(err error, sql string) error {
	var code sqlite3.ExtendedErrorCode
	if !errors.As(err, &code) {
		return err
	}
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), code.Error()+": "), "sqlite3: ")
	if e, ok := errors.AsType[*sqlite3.Error](err); ok && e.SQL() != "" {
		message += fmt.Sprintf(" at offset %d", len(sql)-len(e.SQL()))
		if limitsAWrite(sql, e.SQL()) {
			message += " (UPDATE and DELETE take no ORDER BY or LIMIT: use WHERE rowid IN (SELECT rowid FROM ... LIMIT n))"
		}
	}
	switch code.Code() {
	case sqlite3.FULL:
		message += fmt.Sprintf(" (a database holds at most %d GiB)", limits.DatabaseBytes>>30)
	case sqlite3.TOOBIG:
		message += fmt.Sprintf(" (a row or a value holds at most %d MiB)", limits.RowBytes>>20)
	}
	return fmt.Errorf("%s: SQLITE_%s%s", message, codeName(code.Code()), extension(code))
}

// limitsAWrite reports whether the rest of a statement, at which SQLite stopped, is a
// clause that Cloudflare's build of it would take.
func limitsAWrite(sql, rest string) bool {
	begins := func(text, word string) bool {
		text = strings.TrimSpace(text)
		return len(text) > len(word) && strings.EqualFold(text[:len(word)], word)
	}
	return (begins(sql, "update") || begins(sql, "delete")) && (begins(rest, "order") || begins(rest, "limit"))
}

// extension names the kind of a constraint that has failed.
func extension(code sqlite3.ExtendedErrorCode) string {
	kinds := strings.Fields("CHECK COMMITHOOK FOREIGNKEY FUNCTION NOTNULL PRIMARYKEY TRIGGER UNIQUE VTAB ROWID PINNED DATATYPE")
	if kind := int(code >> 8); code.Code() == sqlite3.CONSTRAINT && kind >= 1 && kind <= len(kinds) {
		return " (extended: SQLITE_CONSTRAINT_" + kinds[kind-1] + ")"
	}
	return ""
}

func codeName(code sqlite3.ErrorCode) string {
	names := strings.Fields(`OK ERROR INTERNAL PERM ABORT BUSY LOCKED NOMEM READONLY INTERRUPT IOERR CORRUPT NOTFOUND FULL
		CANTOPEN PROTOCOL EMPTY SCHEMA TOOBIG CONSTRAINT MISMATCH MISUSE NOLFS AUTH FORMAT RANGE NOTADB`)
	if int(code) >= len(names) {
		return "ERROR"
	}
	return names[code]
}

func describePanic(cause any) error {
	if strings.Contains(fmt.Sprint(cause), "out of memory") {
		return fmt.Errorf("out of memory (a database may use %d MiB): SQLITE_NOMEM", limits.SQLMemoryBytes>>20)
	}
	return fmt.Errorf("the statement is nested too deeply, or SQLite failed (%v): SQLITE_ERROR", cause)
}

// explain prefers the reason for a refusal to SQLite's bare "not authorized".
func (a *authority) explain(err error, sql string) error {
	if err != nil && a.refusal != nil {
		return refused(a.refusal)
	}
	return describeAt(err, sql)
}

func refused(why error) error { return fmt.Errorf("not authorized: %w: SQLITE_AUTH", why) }
