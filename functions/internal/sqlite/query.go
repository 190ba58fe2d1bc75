package sqlite

import (
	"strings"
)

// Query runs each of a script's statements. The arguments and the rows are the
// last one's. An argument is nil, an int64, a float64, a string or a []byte.
func (d *DB) Query(sql string, args ...any) (*Rows, error) {
	if Blank(sql) {
		return nil, errNoStatement
	}
	var read, written int64
	for {
		rows, tail, err := d.start(sql, false, func(s *statement) error {
			switch {
			case Blank(sql[s.length:]):
				return s.bind(args)
			case s.BindCount() > 0:
				return errEarlyBindings
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if Blank(tail) {
			rows.earlierRead, rows.written = read, rows.written+written
			return rows, nil
		}
		if err := rows.skip(); err != nil {
			return nil, err
		}
		sql, read, written = tail, read+rows.Read(), written+rows.written
	}
}

// Next runs the first of a script's statements, and returns the text after it.
// There are no rows if sql is Blank.
func (d *DB) Next(sql string, args ...any) (rows *Rows, tail string, err error) {
	if Blank(sql) {
		return nil, "", nil
	}
	return d.start(sql, false, func(s *statement) error { return s.bind(args) })
}

// own runs a statement of ours.
func (d *DB) own(sql string, args ...any) (*Rows, error) {
	rows, _, err := d.start(sql, true, func(s *statement) error { return s.bind(args) })
	return rows, err
}

// first runs a statement of ours, and returns its first row or nil.
func (d *DB) first(sql string, args ...any) ([]any, error) {
	rows, err := d.own(sql, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return rows.Next()
}

func (d *DB) start(sql string, trusted bool, bind func(*statement) error) (rows *Rows, tail string, err error) {
	err = d.use(func(c *connection) error {
		s, err := c.prepare(sql, trusted, d.statementBytes)
		if err != nil {
			return err
		}
		// These two claim to read, but need a transaction.
		writes := !s.readOnly || c.pragma == "defer_foreign_keys" || c.pragma == "optimize"
		d.noteSetting(c.pragma, c.pragmaValue)
		if err = bind(s); err == nil && writes {
			err = d.beginImplicit()
		}
		if err != nil {
			c.release(s)
			return err
		}
		rows, tail = &Rows{db: d, statement: s, readOnly: s.readOnly}, sql[s.length:]
		// A statement that says OR FAIL keeps what it wrote before its error.
		if err = rows.begin(c); writes && !d.inTransaction() && (err == nil || rows.written > 0 && !c.GetAutocommit()) {
			d.wrote = true
		}
		return err
	})
	if err != nil {
		return nil, "", err
	}
	return rows, tail, nil
}

// noteSetting keeps a pragma for the next connection, unless SQLite ignored it.
func (d *DB) noteSetting(pragma, value string) {
	if value == "" || !isSetting(pragma) || pragma == "foreign_keys" && d.begun {
		return
	}
	if d.pragmas == nil {
		d.pragmas = map[string]string{}
	}
	d.pragmas[pragma] = value
}

// Blank reports whether sql has only spaces, comments and semicolons.
func Blank(sql string) bool { return skipBlank(sql) == "" }

func skipBlank(sql string) string {
	for {
		switch sql = strings.TrimLeft(sql, " \t\r\n\f;\ufeff"); {
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql[2:], "*/")
		default:
			return sql
		}
	}
}
