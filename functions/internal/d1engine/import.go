package d1engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/sqlite"
)

// importer runs a file of SQL as it arrives, within its caller's transaction.
type importer struct {
	tally
	pending    string // the start of a statement
	lines      int    // before it
	statements int
}

// newImporter puts off foreign keys until the end, so that rows may come in any order.
func newImporter(db *sqlite.DB) (*importer, error) {
	im := &importer{tally: tally{db: db}}
	if err := db.EnforceForeignKeys(true); err != nil { // whatever the last call left
		return nil, err
	}
	return im, im.run("PRAGMA defer_foreign_keys = ON", nil, nil)
}

func (im *importer) write(chunk []byte) error {
	if bytes.IndexByte(chunk, 0) >= 0 {
		return errNotText
	}
	for im.pending += string(chunk); ; {
		statement, rest, ended := cut(im.pending)
		if len(statement) > limits.DumpStatementBytes {
			return im.at(statement, fmt.Errorf("the statement is over the limit of %d MiB", limits.DumpStatementBytes>>20))
		}
		if !ended {
			return nil
		}
		if err := im.execute(statement); err != nil {
			return err
		}
		im.pending = rest
	}
}

// end runs a last statement that has no semicolon, and sums the import up in JSON.
func (im *importer) end() ([]byte, error) {
	if err := im.execute(im.pending); err != nil {
		return nil, err
	}
	if err := im.checkKeys(); err != nil {
		return nil, err
	}
	m, err := im.take()
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{"num_queries": im.statements, "meta": m})
}

func (im *importer) execute(statement string) error {
	switch verb(statement) {
	case "", "BEGIN", "COMMIT", "END": // sqlite3's dumps have these, and the file is a transaction already
	default:
		im.statements++
		if err := im.run(statement, nil, nil); err != nil {
			return im.at(statement, err)
		}
	}
	im.lines += strings.Count(statement, "\n")
	return nil
}

// at gives an error the line of a statement's first word.
func (im *importer) at(statement string, err error) error {
	word, rest := token(statement)
	before := statement[:len(statement)-len(rest)-len(word)]
	return fmt.Errorf("line %d: %w", 1+im.lines+strings.Count(before, "\n"), err)
}
