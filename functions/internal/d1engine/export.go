package d1engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/sqlite"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// part is a piece of a dump: some SQL, once or for each row of a query.
type part struct {
	sql  string
	rows string // if set, sql is an INSERT that lacks its values
}

// exporter writes a database as SQL, a chunk at a time. Nothing may write to the
// database until it is closed.
type exporter struct {
	db    *sqlite.DB
	parts []part
	rows  *sqlite.Rows // of the first part, once it has begun
}

// newExporter plans a dump by wire.DumpOptions. Tables and indexes come before
// rows, whose foreign keys need them, and triggers after, so that none fires.
func newExporter(db *sqlite.DB, request []byte) (*exporter, error) {
	var options wire.DumpOptions
	if err := json.Unmarshal(request, &options); err != nil {
		return nil, fmt.Errorf("read the options: %w", err)
	}
	if options.NoData && options.NoSchema {
		return nil, errors.New("an export needs the schema, the data or both")
	}
	schema, err := readSchema(db, options.Tables)
	if err != nil {
		return nil, err
	}
	x := &exporter{db: db, parts: []part{{sql: "PRAGMA defer_foreign_keys=TRUE;\n"}}}
	create := func(kinds ...string) {
		for _, e := range schema {
			if !options.NoSchema && slices.Contains(kinds, e.kind) {
				x.parts = append(x.parts, part{sql: e.statement()})
			}
		}
	}
	create("table", "index", "view")
	if !options.NoSchema {
		err = x.planSettings(schema, len(options.Tables) == 0)
	}
	if !options.NoData && err == nil {
		err = x.planData(schema)
	}
	create("trigger")
	return x, err
}

// planSettings adds what belongs to the schema, but is in no CREATE statement.
func (x *exporter) planSettings(schema []entry, whole bool) error {
	for _, e := range schema {
		if module, _ := e.module(); module == "fts5" {
			options, err := ftsOptions(x.db, e.name)
			if err != nil {
				return err
			}
			x.parts = append(x.parts, part{sql: strings.Join(options, "")})
		}
	}
	version, err := texts(x.db, "PRAGMA user_version")
	if err == nil && whole && version[0][0] != "0" {
		x.parts = append(x.parts, part{sql: "PRAGMA user_version=" + version[0][0] + ";\n"})
	}
	return err
}

func (x *exporter) planData(schema []entry) error {
	tables, err := parentsFirst(x.db, schema)
	if err != nil {
		return err
	}
	var last []part
	for _, e := range tables {
		name := identifier(e.name)
		columns, err := storedColumns(x.db, e.name)
		if err != nil {
			return err
		}
		switch module, content := e.module(); {
		case module == "fts5vocab":
			continue
		case module != "fts5":
		case isContentless(content):
			return fmt.Errorf("the contentless table %s has no rows to export: name the other tables", name)
		case content != "": // it only indexes another table
			last = append(last, part{sql: ftsRebuild(name)})
			continue
		default:
			columns = append(columns, "rowid")
		}
		list := strings.Join(columns, ",")
		x.parts = append(x.parts, part{sql: "INSERT INTO " + name + " (" + list + ")", rows: "SELECT " + list + " FROM " + name + " NOT INDEXED"})
		if e.counts() {
			its := " FROM sqlite_sequence WHERE name=" + quote(e.name, "'")
			last = append(last, part{sql: "DELETE" + its + ";\n"}, part{sql: "INSERT INTO sqlite_sequence", rows: "SELECT name, seq" + its})
		}
	}
	x.parts = append(x.parts, last...)
	return nil
}

// read returns the next chunk, which is empty at the end.
func (x *exporter) read() (chunk []byte, err error) {
	for len(x.parts) > 0 && len(chunk) < wire.ChunkBytes && err == nil {
		switch p := x.parts[0]; {
		case p.rows == "":
			chunk, x.parts = append(chunk, p.sql...), x.parts[1:]
		case x.rows == nil:
			x.rows, err = x.db.Query(p.rows)
		default:
			chunk, err = x.appendRow(chunk, p.sql)
		}
	}
	return chunk, err
}

func (x *exporter) appendRow(chunk []byte, insert string) ([]byte, error) {
	row, err := x.rows.Next()
	if row == nil {
		x.close()
		x.parts = x.parts[1:]
		return chunk, err
	}
	chunk = append(append(chunk, insert...), " VALUES("...)
	for _, cell := range row {
		chunk = append(appendLiteral(chunk, cell), ',')
	}
	return append(closeList(chunk, ')'), ";\n"...), nil
}

func (x *exporter) close() {
	if x.rows != nil {
		x.rows.Close()
		x.rows = nil
	}
}
