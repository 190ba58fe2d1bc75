package d1engine

import (
	"errors"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/sqlite"
)

var (
	errNoStatements = errors.New("No SQL statements detected.") //nolint:staticcheck // Cloudflare's words
	errNotText      = errors.New("SQL must be text in UTF-8, with no NUL bytes")
	errReadOnly     = errors.New("only a SELECT may be run")
)

// meta is what D1 reports of a statement, or of several together.
type meta struct {
	ServedBy        string  `json:"served_by"`
	ServedByPrimary bool    `json:"served_by_primary"`
	Duration        float64 `json:"duration"` // in milliseconds
	Timings         struct {
		SQL float64 `json:"sql_duration_ms"`
	} `json:"timings"`
	Changes       int64 `json:"changes"`
	LastRowID     int64 `json:"last_row_id"`
	ChangedDB     bool  `json:"changed_db"`
	SizeAfter     int64 `json:"size_after"`
	RowsRead      int64 `json:"rows_read"`
	RowsWritten   int64 `json:"rows_written"`
	TotalAttempts int   `json:"total_attempts"`
}

// tally runs statements, and adds up their meta.
type tally struct {
	db        *sqlite.DB
	readOnly  bool
	unchecked bool // a foreign key may have been broken unseen
	meta      meta
}

// run runs one statement to its end. read, unless it is nil, takes its rows first.
func (t *tally) run(statement string, args []any, read func(*sqlite.Rows) error) error {
	if strings.Contains(statement, "\x00") { // SQLite would ignore what follows
		return errNotText
	}
	// SQLite calls some pragmas read-only that change how later writes behave.
	if v := verb(statement); t.readOnly && v != "SELECT" && v != "WITH" && v != "VALUES" {
		return errReadOnly
	}
	began, changes := time.Now(), t.db.TotalChanges()
	rows, tail, err := t.db.Next(statement, args...)
	if err != nil || rows == nil {
		return err
	}
	defer rows.Close()
	writes := !rows.ReadOnly()
	switch {
	case !sqlite.Blank(tail):
		return errors.New("the end of a statement is unclear")
	case t.readOnly && writes:
		return errReadOnly
	case read != nil:
		err = read(rows)
	default:
		err = eachRow(rows, func([]any) error { return nil })
	}
	changes = t.db.TotalChanges() - changes
	m := &t.meta
	m.Duration += float64(time.Since(began).Microseconds()) / 1000
	m.Changes += changes
	m.RowsRead += rows.Read()
	m.RowsWritten += rows.Written()
	m.ChangedDB = m.ChangedDB || changes > 0 || writes && !changesRows(statement)
	if err != nil {
		return err
	}
	return t.followKeys(statement)
}

func changesRows(statement string) bool {
	v := verb(statement)
	return v == "INSERT" || v == "REPLACE" || v == "UPDATE" || v == "DELETE" || v == "WITH"
}

// take returns the meta of what has run since it was last called.
func (t *tally) take() (m meta, err error) {
	m, t.meta = t.meta, meta{}
	m.ServedBy, m.ServedByPrimary, m.TotalAttempts = "ledge", true, 1
	m.Timings.SQL, m.LastRowID = m.Duration, t.db.LastRowID()
	m.SizeAfter, err = t.db.Size()
	return m, err
}

func eachRow(rows *sqlite.Rows, fn func([]any) error) error {
	for {
		row, err := rows.Next()
		if row == nil || err != nil {
			return err
		}
		if err := fn(row); err != nil {
			return err
		}
	}
}
