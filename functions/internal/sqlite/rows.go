package sqlite

import (
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Rows are computed a batch ahead. So a short result frees its statement at
// once, even if the script never reads to its end.
const (
	batchRows  = 32
	batchBytes = 64 << 10
)

// Rows is the result of a statement. One that writes has run to its end already.
type Rows struct {
	db        *DB
	statement *statement // nil once it has ended
	columns   []string
	batch     [][]any
	err       error // that follows the batch
	readOnly  bool
	listing   *listing // or nil, unless these are from List

	returned, scanned, earlierRead, written int64
}

// Columns returns the names of the columns.
func (r *Rows) Columns() []string { return r.columns }

// ReadOnly reports whether the statement leaves the database as it is.
func (r *Rows) ReadOnly() bool { return r.readOnly }

// Read estimates the rows read so far: those returned, or those that full scans
// passed over if they are more. This build of SQLite keeps no exact count.
func (r *Rows) Read() int64 { return r.earlierRead + max(r.returned, r.scanned) }

// Written returns the number of rows inserted, updated or deleted, by triggers too.
func (r *Rows) Written() int64 { return r.written }

// Next returns a row that the caller may keep, or nil at the end. A value is of
// a type that Query can bind.
func (r *Rows) Next() ([]any, error) {
	if r.listing != nil {
		return r.listing.next(r)
	}
	return r.next()
}

func (r *Rows) next() ([]any, error) {
	if len(r.batch) == 0 && r.statement != nil {
		if err := r.db.use(r.fill); err != nil {
			r.Close()
			r.err = err
		}
	}
	if len(r.batch) == 0 {
		return nil, r.err
	}
	row := r.batch[0]
	r.batch[0], r.batch = nil, r.batch[1:]
	r.returned++
	return row, nil
}

// Close drops the rows that are left.
func (r *Rows) Close() {
	r.batch = nil
	if r.statement != nil {
		r.end(r.db.conn, nil)
	}
}

func (r *Rows) skip() error {
	for {
		if row, err := r.Next(); row == nil {
			return err
		}
	}
}

func (r *Rows) begin(c *connection) error {
	before := c.TotalChanges()
	c.cursors = append(c.cursors, r)
	err := r.fill(c)
	r.written = c.TotalChanges() - before
	if len(c.cursors) > limits.OpenCursors {
		c.cursors[0].end(c, errCursorOld)
	}
	return err
}

// fill computes a batch. An error that follows some rows waits for its turn,
// unless it may have cost the transaction.
func (r *Rows) fill(c *connection) error {
	s := r.statement
	c.authority = authority{trusted: s.key.trusted} // a step compiles again if the schema has changed
	for bytes := 0; !r.readOnly || len(r.batch) < batchRows && bytes < batchBytes; {
		more := s.Step()
		if r.columns == nil {
			r.columns = s.columnNames()
		}
		if !more {
			r.end(c, c.explain(s.Err(), ""))
			if r.readOnly && len(r.batch) > 0 && c.GetAutocommit() != r.db.begun {
				return nil
			}
			return r.err
		}
		row, size := s.row(len(r.columns))
		r.batch, bytes = append(r.batch, row), bytes+size
	}
	return nil
}

func (r *Rows) end(c *connection, err error) {
	if steps := r.statement.Status(sqlite3.STMTSTATUS_FULLSCAN_STEP, true); steps > 0 {
		r.scanned = int64(steps) + 1
	}
	c.release(r.statement)
	c.cursors = slices.DeleteFunc(c.cursors, func(other *Rows) bool { return other == r })
	r.statement, r.err = nil, err
}

func (s *statement) columnNames() []string {
	names := make([]string, s.ColumnCount())
	for i := range names {
		names[i] = s.ColumnName(i)
	}
	return names
}

func (s *statement) row(columns int) (row []any, bytes int) {
	row = make([]any, columns)
	for i := range row {
		switch s.ColumnType(i) {
		case sqlite3.INTEGER:
			row[i] = s.ColumnInt64(i)
		case sqlite3.FLOAT:
			row[i] = s.ColumnFloat(i)
		case sqlite3.TEXT:
			text := s.ColumnText(i)
			row[i], bytes = text, bytes+len(text)
		case sqlite3.BLOB:
			blob := s.ColumnBlob(i, []byte{})
			row[i], bytes = blob, bytes+len(blob)
		}
	}
	return row, bytes
}
