package state

import (
	"math/big"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// sqlView is storage.sql.
type sqlView struct{ *Storage }

func (a *API) sqlClass(name string) *js.Class[sqlView] {
	c := js.NewClass[sqlView](a.realm, name, nil)
	c.Method("exec", func(v *sqlView, call js.Call) goja.Value {
		sql := v.Text(call, 0)
		args := make([]any, len(call.Arguments)-1)
		for i := range args {
			args[i] = v.binding(call, i+1)
		}
		rows, err := v.enter().Query(sql, args...)
		v.raise(err)
		return a.cursor().Wrap(&cursor{v.Storage, rows})
	})
	c.Getter("databaseSize", func(v *sqlView) any {
		size, err := v.enter().Size()
		v.raise(err)
		return size
	})
	return c
}

// binding converts an argument as Cloudflare does: every number is a REAL, and
// whatever is not bytes or a number becomes a string.
func (v *sqlView) binding(call js.Call, i int) any {
	switch value := call.Argument(i); {
	case js.IsNullish(value):
		return nil
	case goja.IsNumber(value):
		return value.ToFloat()
	case goja.IsBigInt(value):
		if n := value.Export().(*big.Int); n.IsInt64() {
			return n.Int64()
		}
		panic(v.NewError("RangeError", "a BigInt must fit in 64 bits to be bound to a statement"))
	default:
		if data, ok := v.Bytes(value); ok {
			return data
		}
		return v.Text(call, i)
	}
}

// value is a column of a row, for a script.
func (s *Storage) value(column any) goja.Value {
	if blob, ok := column.([]byte); ok {
		return s.NewBuffer(blob)
	}
	return s.ToValue(column)
}
