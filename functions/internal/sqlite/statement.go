package sqlite

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

const (
	idleStatements = 64      // kept prepared for each connection
	idleTextBytes  = 4 << 10 // longer ones are seldom run twice
)

type statementKey struct {
	text    string // that the statement begins
	trusted bool
}

type statement struct {
	*sqlite3.Stmt
	key      statementKey
	length   int // of its part of the text
	readOnly bool
	reusable bool
}

// prepare compiles the first statement of text, which must not be Blank. The
// caller has it until release.
func (c *connection) prepare(text string, trusted bool, limit int) (*statement, error) {
	c.authority = authority{trusted: trusted}
	key := statementKey{text, trusted}
	if len(text) <= idleTextBytes {
		if s := c.idle[key]; s != nil {
			delete(c.idle, key)
			return s, nil
		}
	}
	// The library copies all that it is given, which for a long script would take quadratic time.
	window := text[:min(len(text), limit+1)]
	stmt, tail, err := c.Prepare(window)
	length := len(window) - len(tail)
	switch {
	case len(window) > limit && (length > limit && err == nil || isCutShort(err)):
		err = fmt.Errorf("statement too long (at most %d bytes): SQLITE_TOOBIG", limit)
	case err != nil:
		err = c.explain(err, window)
	case stmt == nil:
		err = errNoStatement
	case strings.HasPrefix(tail, "\x00"):
		err = errNUL
	case c.alters && checkRename(text[:length]) != nil:
		err = refused(checkRename(text[:length]))
	}
	if err != nil {
		_ = stmt.Close() // it has not run
		return nil, err
	}
	// A pragma does its work while it is compiled.
	reusable := c.pragma == "" && len(text) <= idleTextBytes
	if reusable {
		key.text = strings.Clone(text)
	}
	return &statement{Stmt: stmt, key: key, length: length, readOnly: stmt.ReadOnly(), reusable: reusable}, nil
}

// isCutShort reports whether err comes of the text's ending inside a statement:
// SQLite then blames the last token, or a quote that is never closed.
func isCutShort(err error) bool {
	e, ok := errors.AsType[*sqlite3.Error](err)
	return ok && (strings.HasSuffix(e.Error(), "incomplete input") || e.SQL() != "" && strings.Contains(e.Error(), e.SQL()))
}

func (c *connection) release(s *statement) {
	// Both only repeat the error of the last step.
	_, _ = s.Reset(), s.ClearBindings()
	if !s.reusable || c.idle[s.key] != nil {
		_ = s.Close()
		return
	}
	if len(c.idle) == idleStatements {
		for key, victim := range c.idle { // a random one
			_ = victim.Close()
			delete(c.idle, key)
			break
		}
	}
	c.idle[s.key] = s
}

// control runs one of our statements that begin and end transactions.
func (c *connection) control(sql string) error {
	s, err := c.prepare(sql, true, len(sql))
	if err != nil {
		return err
	}
	err = describe(s.Exec())
	c.release(s)
	return err
}

func (s *statement) bind(args []any) (err error) {
	if s.BindCount() != len(args) {
		return errBindings
	}
	for i, arg := range args {
		switch arg := arg.(type) {
		case nil:
			err = s.BindNull(i + 1)
		case int64:
			err = s.BindInt64(i+1, arg)
		case float64:
			err = s.BindFloat(i+1, arg)
		case string:
			err = s.BindText(i+1, arg)
		case []byte:
			if arg == nil {
				arg = []byte{} // or it would be NULL
			}
			err = s.BindBlob(i+1, arg)
		default:
			err = fmt.Errorf("a %T cannot be bound to a statement", arg)
		}
		if err != nil {
			return describe(err)
		}
	}
	return nil
}
