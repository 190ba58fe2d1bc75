package d1engine

import (
	"errors"
	"fmt"
	"strings"
)

// sqlite3 dumps a virtual table as a row for sqlite_schema and a copy of the tables
// behind it. Written as they are, those could corrupt a database. So the copies are
// loaded as plain tables, from which the virtual one is then made and filled.

// schemaColumns follows the name of sqlite_schema, old or new, in such a dump.
const schemaColumns = "(type,name,tbl_name,rootpage,sql)"

// followSchema takes the statements by which a dump writes to the schema, and reports whether this is one.
func (im *importer) followSchema(statement string) (bool, error) {
	if name, value := pragma(statement); name == "writable_schema" {
		if isOn(value) {
			return true, nil
		}
		return true, im.restoreVirtual()
	}
	first, rest := token(statement)
	second, rest := token(rest)
	table, rest := token(rest)
	values, ok := strings.CutPrefix(rest, schemaColumns)
	if !ok || first != "INSERT" || second != "INTO" || table != "sqlite_schema" && table != "sqlite_master" || verb(values) != "VALUES" {
		return false, nil
	}
	rows, err := texts(im.db, values)
	for _, row := range rows {
		e := entry{name: row[min(1, len(row)-1)], sql: row[len(row)-1]}
		if module, _ := e.module(); module == "" {
			return true, errors.New("sqlite_schema cannot be written to")
		}
		im.virtual = append(im.virtual, e)
	}
	return true, err
}

func (im *importer) restoreVirtual() error {
	for _, e := range im.virtual {
		if err := im.restore(e); err != nil {
			return fmt.Errorf("virtual table %.80s: %w", e.name, err)
		}
	}
	im.virtual = nil
	return nil
}

func (im *importer) restore(e entry) error {
	module, content := e.module()
	if module == "fts5vocab" {
		return im.run(e.sql, nil, nil)
	}
	if module != "fts5" || isContentless(content) {
		return errors.New("only FTS5 with content can be read from a dump by sqlite3: give its CREATE VIRTUAL TABLE and INSERTs instead")
	}
	name, stash := identifier(e.name), identifier(e.name+" being imported")
	behind := func(suffix string) string { return identifier(e.name + "_" + suffix) }
	options, err := ftsOptions(im.db, e.name)
	if err != nil {
		return err
	}
	var steps []string
	if content == "" {
		steps = append(steps, "CREATE TABLE "+stash+" AS SELECT * FROM "+behind("content"), "DROP TABLE "+behind("content"))
	}
	for _, suffix := range []string{"data", "idx", "docsize", "config"} {
		steps = append(steps, "DROP TABLE IF EXISTS "+behind(suffix))
	}
	if err := im.runAll(append(append(steps, e.sql), options...)...); err != nil {
		return err
	}
	if content != "" {
		return im.runAll(ftsRebuild(name))
	}
	columns, err := storedColumns(im.db, e.name)
	if err != nil {
		return err
	}
	return im.runAll("INSERT INTO "+name+" (rowid,"+strings.Join(columns, ",")+") SELECT * FROM "+stash, "DROP TABLE "+stash)
}

func (im *importer) runAll(statements ...string) error {
	for _, statement := range statements {
		if err := im.run(statement, nil, nil); err != nil {
			return err
		}
	}
	return nil
}
