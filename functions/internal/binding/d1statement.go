package binding

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// statement is a D1PreparedStatement. It never changes: bind makes another.
type statement struct {
	wire.SQLStatement
	database *database
}

func (a *api) statementClass() *js.Class[statement] {
	c := js.NewClass[statement](a.Realm, "D1PreparedStatement", nil)
	c.Getter("statement", func(s *statement) any { return s.SQL })
	c.Getter("params", func(s *statement) any {
		values := make([]any, len(s.Params))
		for i, p := range s.Params {
			values[i] = a.parse(string(p))
		}
		return a.NewArray(values...)
	})
	c.Method("bind", func(s *statement, call js.Call) goja.Value {
		bound := &statement{SQLStatement: wire.SQLStatement{SQL: s.SQL}, database: s.database}
		for _, value := range call.Arguments {
			bound.Params = append(bound.Params, a.d1Parameter(value))
		}
		return c.Wrap(bound)
	})
	whole := func(result goja.Value, _ goja.Value) goja.Value { return result }
	a.d1Method(c, "all", false, whole)
	a.d1Method(c, "run", false, whole)
	a.d1Method(c, "first", false, a.d1First)
	a.d1Method(c, "raw", true, a.d1Raw)
	return c
}

// d1Method defines one that runs the statement, and resolves to what pick makes of its result.
func (a *api) d1Method(c *js.Class[statement], name string, raw bool, pick func(result, argument goja.Value) goja.Value) {
	method(a, c, name, func(s *statement, call js.Call, settle js.Settle) {
		argument := call.Argument(0)
		a.d1Send(s.database, wire.SQLBatch{Statements: []wire.SQLStatement{s.SQLStatement}, Raw: raw}, settle,
			func(results *goja.Object) goja.Value { return pick(results.Get("0"), argument) })
	})
}

func (a *api) d1First(result, column goja.Value) goja.Value {
	row := a.Option(a.Option(result, "results"), "0")
	switch {
	case row == nil:
		return goja.Null()
	case goja.IsUndefined(column):
		return row
	}
	if value := a.Option(row, column.String()); value != nil {
		return value
	}
	panic(a.d1Error("D1_COLUMN_NOTFOUND", "Column not found (%s)", column))
}

func (a *api) d1Raw(result, options goja.Value) goja.Value {
	table := a.Option(result, "results")
	rows := a.Option(table, "rows")
	if a.Flag(options, "columnNames") {
		a.Invoke(a.Option(rows, "unshift"), rows, a.Option(table, "columns"))
	}
	return rows
}

// d1Send runs a batch, and settles with what finish makes of its array of results.
func (a *api) d1Send(d *database, batch wire.SQLBatch, settle js.Settle, finish func(*goja.Object) goja.Value) {
	t := a.Task()
	op := &wire.Operation{Binding: d.binding, Method: wire.D1Query, Args: wire.Body{Place: wire.Inline, Data: []byte("null")}}
	var err error
	op.Body, err = t.Export(loop.Bytes(a.d1Encode(batch)))
	a.Must(err)

	done := func(answer []byte, err error) {
		settle(func() goja.Value {
			if err != nil && batch.Lines {
				panic(a.d1Error("D1_EXEC_ERROR", "%s", err))
			} else if err != nil {
				panic(a.d1Error("D1_ERROR", "%s", err))
			}
			d.bookmark = fmt.Sprintf("%016x", a.Now().UnixMilli())
			return finish(a.JSON("parse", a.decode(answer)).ToObject(a.Runtime))
		})
	}
	var outcome wire.Outcome
	t.Call(wire.CallBinding, op, &outcome, func(err error) {
		if err != nil {
			done(nil, err)
			return
		}
		loop.ReadAll(t.Import(outcome.Body), done)
	})
}

func (a *api) d1Encode(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	a.Must(encoder.Encode(value))
	return text.Bytes()
}

func (a *api) d1Parameter(value goja.Value) json.RawMessage {
	_, isObject := value.(*goja.Object)
	switch {
	case isObject:
		if data, ok := a.d1Blob(value); ok {
			return wire.AppendBlob(nil, data)
		}
	case goja.IsNull(value), goja.IsNaN(value), goja.IsNumber(value) && math.IsInf(value.ToFloat(), 0):
		return json.RawMessage("null")
	case goja.IsNumber(value):
		return strconv.AppendFloat(nil, value.ToFloat(), 'g', -1, 64)
	case goja.IsString(value):
		return a.d1Encode(value.String())
	case value.StrictEquals(a.ToValue(value.ToBoolean())):
		return strconv.AppendInt(nil, value.ToInteger(), 10)
	}
	panic(a.d1Error("D1_TYPE_ERROR", "Type '%s' not supported for value '%.200s'", typeOf(value), value))
}

// d1Blob reads a buffer, a view of one, or an array of bytes.
func (a *api) d1Blob(value goja.Value) ([]byte, bool) {
	if data, ok := a.Bytes(value); ok {
		return data, true
	}
	items, ok := a.items(value, limits.QueryBytes, "bytes")
	data := make([]byte, len(items))
	for i, item := range items {
		if !goja.IsNumber(item) || !(item.ToFloat() >= 0 && item.ToFloat() < 256) {
			return nil, false
		}
		data[i] = byte(item.ToInteger())
	}
	return data, ok
}

// typeOf is the operator, for the values that cannot be bound.
func typeOf(value goja.Value) string {
	_, isSymbol := value.(*goja.Symbol)
	switch {
	case goja.IsUndefined(value):
		return "undefined"
	case goja.IsBigInt(value):
		return "bigint"
	case isSymbol:
		return "symbol"
	case js.IsFunction(value):
		return "function"
	}
	return "object"
}
