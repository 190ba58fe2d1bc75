package d1engine

import (
	"encoding/json"
	"fmt"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/sqlite"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

var (
	errTooManyStatements = fmt.Errorf("a query may have at most %d statements: import a file instead", limits.QueryStatements)
	errResultTooLarge    = fmt.Errorf("the results are over the limit of %d MiB: select fewer rows at once", limits.ResultBytes>>20)
)

// answer is the results of a batch in the making, as JSON.
type answer struct {
	tally
	batch      wire.SQLBatch
	text       []byte
	statements int
}

// query runs a wire.SQLBatch. The caller rolls back if it fails.
func query(db *sqlite.DB, request []byte) ([]byte, error) {
	a := &answer{tally: tally{db: db}, text: []byte{'['}}
	if err := json.Unmarshal(request, &a.batch); err != nil {
		return nil, fmt.Errorf("read the query: %w", err)
	}
	if err := db.EnforceForeignKeys(true); err != nil { // whatever the last call left
		return nil, err
	}
	a.readOnly = a.batch.ReadOnly
	for i, s := range a.batch.Statements {
		if err := a.add(s); err != nil && a.batch.Lines {
			return nil, fmt.Errorf("Error in line %d: %.200s: %w", i+1, s.SQL, err) //nolint:staticcheck // Cloudflare's words
		} else if err != nil {
			return nil, err
		}
	}
	if a.statements == 0 {
		return nil, errNoStatements
	}
	return closeList(a.text, ']'), a.checkKeys()
}

func (a *answer) add(s wire.SQLStatement) error {
	params, err := parameters(s.Params)
	if err != nil {
		return err
	}
	for statement, rest := next(s.SQL); statement != ""; {
		if a.statements++; a.statements > limits.QueryStatements {
			return errTooManyStatements
		}
		var following string
		switch following, rest = next(rest); {
		case following == "":
			err = a.result(statement, params)
		case a.batch.Each:
			err = a.result(statement, nil)
		default:
			err = a.run(statement, nil, nil)
		}
		if statement = following; err != nil {
			return err
		}
	}
	return nil
}

func (a *answer) result(statement string, params []any) error {
	a.text = append(a.text, `{"success":true,`...)
	var read func(*sqlite.Rows) error
	if a.batch.Raw {
		read = a.arrays
	} else if !a.batch.Lines {
		read = a.objects
	}
	if err := a.run(statement, params, read); err != nil {
		return err
	}
	m, err := a.take()
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(m)
	a.text = append(append(append(a.text, `"meta":`...), encoded...), "},"...)
	return err
}

func (a *answer) objects(rows *sqlite.Rows) error {
	var keys [][]byte
	for _, column := range rows.Columns() {
		keys = append(keys, append(appendText(nil, column), ':'))
	}
	a.text = append(a.text, `"results":[`...)
	err := a.rows(rows, '{', '}', keys)
	a.text = append(a.text, ',')
	return err
}

func (a *answer) arrays(rows *sqlite.Rows) error {
	a.text = append(a.text, `"results":{"columns":[`...)
	for _, column := range rows.Columns() {
		a.text = append(appendText(a.text, column), ',')
	}
	a.text = append(closeList(a.text, ']'), `,"rows":[`...)
	err := a.rows(rows, '[', ']', make([][]byte, len(rows.Columns())))
	a.text = append(a.text, "},"...)
	return err
}

// rows completes a list of rows, whose cells each follow their column's key.
func (a *answer) rows(rows *sqlite.Rows, opening, closing byte, keys [][]byte) error {
	err := eachRow(rows, func(row []any) error {
		a.text = append(a.text, opening)
		for i, cell := range row {
			if a.text = append(appendCell(append(a.text, keys[i]...), cell), ','); len(a.text) > limits.ResultBytes {
				return errResultTooLarge
			}
		}
		a.text = append(closeList(a.text, closing), ',')
		return nil
	})
	a.text = closeList(a.text, ']')
	return err
}

// closeList ends a list in which a comma follows every item.
func closeList(text []byte, closing byte) []byte {
	if text[len(text)-1] == ',' {
		text = text[:len(text)-1]
	}
	return append(text, closing)
}
