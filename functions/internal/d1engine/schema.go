package d1engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/sqlite"
)

// entry is a table, an index, a view or a trigger.
type entry struct {
	kind, name, table, sql string
}

// texts returns the rows of a query, with every cell as text.
func texts(db *sqlite.DB, sql string) (all [][]string, _ error) {
	rows, err := db.Query(sql)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	err = eachRow(rows, func(row []any) error {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = fmt.Sprint(cell)
		}
		all = append(all, cells)
		return nil
	})
	return all, err
}

// readSchema returns what a user has made, of the tables named or else of all, oldest first.
func readSchema(db *sqlite.DB, tables []string) (schema []entry, _ error) {
	listed, err := texts(db, "PRAGMA main.table_list")
	if err != nil {
		return nil, err
	}
	shadows := map[string]bool{} // a virtual table makes and fills its own
	for _, row := range listed {
		shadows[row[1]] = row[2] == "shadow"
	}
	rows, err := texts(db, `SELECT type, name, tbl_name, sql FROM main.sqlite_schema
		WHERE sql NOT NULL AND tbl_name NOT GLOB 'sqlite_*' AND tbl_name NOT GLOB '_cf_*' ORDER BY rowid`)
	for _, row := range rows {
		e := entry{kind: row[0], name: row[1], table: row[2], sql: row[3]}
		if !shadows[e.table] && (len(tables) == 0 || slices.ContainsFunc(tables, e.isOf)) {
			schema = append(schema, e)
		}
	}
	for _, name := range tables {
		if err == nil && !slices.ContainsFunc(schema, func(e entry) bool { return e.isOf(name) }) {
			err = fmt.Errorf("no such table: %.80s", name)
		}
	}
	return schema, err
}

func (e entry) isOf(table string) bool { return strings.EqualFold(e.table, table) }

// parentsFirst returns the tables, each after those that it refers to. In another
// order, every row of a parent would cost an import a search of its children.
func parentsFirst(db *sqlite.DB, schema []entry) (ordered []entry, _ error) {
	waiting := map[string]entry{}
	for _, e := range schema {
		if e.kind == "table" {
			waiting[strings.ToLower(e.name)] = e
		}
	}
	var visit func(name string) error
	visit = func(name string) error {
		e, ok := waiting[strings.ToLower(name)]
		if !ok {
			return nil
		}
		delete(waiting, strings.ToLower(name))
		keys, err := texts(db, "PRAGMA foreign_key_list("+identifier(e.name)+")")
		for i := 0; i < len(keys) && err == nil; i++ {
			err = visit(keys[i][2])
		}
		ordered = append(ordered, e)
		return err
	}
	for _, e := range schema {
		if err := visit(e.name); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// storedColumns returns, quoted, those that are neither generated nor hidden.
func storedColumns(db *sqlite.DB, table string) (names []string, _ error) {
	columns, err := texts(db, "PRAGMA table_info("+identifier(table)+")")
	for _, column := range columns {
		names = append(names, identifier(column[1]))
	}
	return names, err
}

// module returns, in lower case, the module of a virtual table and the value of
// its content option, with any quotes.
func (e entry) module() (name, content string) {
	var last, beforeLast string
	if !strings.HasPrefix(e.sql, "CREATE VIRTUAL TABLE") {
		return "", ""
	}
	for word, rest := token(strings.ToLower(e.sql)); word != ""; word, rest = token(rest) {
		if last == "using" && name == "" {
			name = strings.Trim(word, "'\"`[]")
		} else if beforeLast == "content" && last == "=" {
			content = word
		}
		last, beforeLast = word, last
	}
	return name, content
}

// statement returns the SQL that makes e, ended so that no comment hides the semicolon.
func (e entry) statement() string {
	for _, end := range []string{";", "\n;", "*/;"} {
		if _, _, ended := cut(e.sql + end); ended {
			return e.sql + end + "\n"
		}
	}
	return e.sql + ";\n"
}

// counts reports whether a table has an AUTOINCREMENT key, and so a row in sqlite_sequence.
func (e entry) counts() bool {
	word, rest := token(e.sql)
	for word != "" && !strings.EqualFold(word, "AUTOINCREMENT") {
		word, rest = token(rest)
	}
	return word != ""
}

// isContentless reports whether the value of its content option leaves an FTS5 table no text to read back.
func isContentless(content string) bool {
	return content == "''" || content == `""` || content == "," || content == ")"
}

// ftsRebuild returns the statement that indexes the content of an FTS5 table, whose name is quoted.
func ftsRebuild(name string) string {
	return fmt.Sprintf("INSERT INTO %s (%[1]s) VALUES('rebuild');\n", name)
}

// ftsOptions returns the statements that set an FTS5 table's options as they are, such as its ranking.
func ftsOptions(db *sqlite.DB, table string) (statements []string, _ error) {
	rows, err := texts(db, "SELECT quote(k), quote(v) FROM "+identifier(table+"_config")+" WHERE k <> 'version'")
	for _, row := range rows {
		statements = append(statements, fmt.Sprintf("INSERT INTO %s (%[1]s, rank) VALUES(%s,%s);\n", identifier(table), row[0], row[1]))
	}
	return statements, err
}
