package d1engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/sqlite"
)

var (
	errCutShort = errors.New("this BEGIN has no COMMIT, so the file may have been cut short")
	errRollback = errors.New("the file has a ROLLBACK, as does a dump that sqlite3 could not finish")
)

// importer runs a file of SQL as it arrives, within its caller's transaction.
type importer struct {
	tally
	pending    string // the start of a statement
	lines      int    // before it
	statements int
	unfinished error   // if the file ends here
	virtual    []entry // tables that a dump has announced, and that are yet to be made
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
	if im.unfinished != nil {
		return nil, im.unfinished
	}
	if err := im.restoreVirtual(); err != nil {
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
	if err := im.obey(statement); err != nil {
		return im.at(statement, err)
	}
	im.lines += strings.Count(statement, "\n")
	return nil
}

// obey runs a statement, or does what it means in a file that was written for sqlite3.
func (im *importer) obey(statement string) error {
	switch v := verb(statement); {
	case v == "":
	case !utf8.ValidString(statement):
		return errNotText
	case v == "BEGIN": // the file is a transaction already
		im.unfinished = im.at(statement, errCutShort)
	case v == "COMMIT" || v == "END":
		im.unfinished = nil
	case v == "ROLLBACK":
		return errRollback
	case tunesFile(statement):
	default:
		im.statements++
		if done, err := im.followSchema(statement); done {
			return err
		}
		return im.run(statement, nil, nil)
	}
	return nil
}

// tunesFile reports whether a statement only says how sqlite3 is to keep its file, and so changes no data.
func tunesFile(statement string) bool {
	name, _ := pragma(statement)
	word, rest := token(statement)
	return strings.EqualFold(word, "VACUUM") && sqlite.Blank(rest) || slices.Contains([]string{
		"auto_vacuum", "busy_timeout", "cache_size", "encoding", "journal_mode", "journal_size_limit", "locking_mode",
		"mmap_size", "page_size", "synchronous", "temp_store", "wal_autocheckpoint", "wal_checkpoint",
	}, name)
}

// at gives an error the line of a statement's first word.
func (im *importer) at(statement string, err error) error {
	word, rest := token(statement)
	before := statement[:len(statement)-len(rest)-len(word)]
	return fmt.Errorf("line %d: %w", 1+im.lines+strings.Count(before, "\n"), err)
}
