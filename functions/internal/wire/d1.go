package wire

import (
	"encoding/json"
	"strconv"
)

// The paths that a D1 database's object answers. A refusal is a 400 with its
// reason as text, or a 403 if a reader tried to write.
const (
	D1Query  = "/query"  // a SQLBatch, for an array of results
	D1Import = "/import" // SQL, for a count of statements and their meta
	D1Export = "/export" // DumpOptions, for SQL
)

// SQLBatch is statements that a D1 database runs as one transaction.
type SQLBatch struct {
	Statements []SQLStatement `json:"statements"`

	Raw      bool `json:"raw,omitempty"`       // rows are arrays, beside a list of columns
	Each     bool `json:"each,omitempty"`      // a text of several statements has a result for each, not the last
	Lines    bool `json:"lines,omitempty"`     // they are the lines of exec: errors name theirs, and rows are dropped
	ReadOnly bool `json:"read_only,omitempty"` // any that could write is refused
}

// SQLStatement is SQL, and the parameters of the last statement in it. A blob is an array of bytes.
type SQLStatement struct {
	SQL    string            `json:"sql"`
	Params []json.RawMessage `json:"params,omitempty"`
}

// DumpOptions choose what an export holds.
type DumpOptions struct {
	Tables   []string `json:"tables,omitempty"` // all, if empty
	NoSchema bool     `json:"no_schema,omitempty"`
	NoData   bool     `json:"no_data,omitempty"`
}

// AppendBlob appends a blob as D1 spells it in JSON.
func AppendBlob(text, blob []byte) []byte {
	text = append(text, '[')
	for i, b := range blob {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendUint(text, uint64(b), 10)
	}
	return append(text, ']')
}
