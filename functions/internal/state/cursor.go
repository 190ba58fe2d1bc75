package state

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/sqlite"
)

// cursor is what exec returns.
type cursor struct {
	*Storage
	rows *sqlite.Rows
}

// iterator gives a script rows in one shape. Those of a cursor share its place.
type iterator struct {
	*Storage
	rows  *sqlite.Rows
	shape func(row []any) goja.Value
}

func (a *API) cursorClass(name string) *js.Class[cursor] {
	c := js.NewClass[cursor](a.realm, name, nil)
	c.Method("next", func(c *cursor, call js.Call) goja.Value { return c.objects().step(call) })
	c.Method("toArray", func(c *cursor, call js.Call) goja.Value { return c.objects().toArray(call) })
	c.Action("close", func(c *cursor, _ js.Call) {
		c.enter()
		c.rows.Close()
	})
	c.Method("one", (*cursor).one)
	c.Method("raw", func(c *cursor, _ js.Call) goja.Value { return a.iterator().Wrap(&iterator{c.Storage, c.rows, c.array}) })
	c.Symbol(goja.SymIterator, func(call js.Call) goja.Value { return call.This })
	c.Getter("columnNames", func(c *cursor) any { return c.NewStrings(c.rows.Columns()...) })
	c.Getter("rowsRead", func(c *cursor) any { return c.rows.Read() })
	c.Getter("rowsWritten", func(c *cursor) any { return c.rows.Written() })
	return c
}

func (a *API) iteratorClass(name string) *js.Class[iterator] {
	c := js.NewClass[iterator](a.realm, name, nil).Iterable()
	c.Method("next", (*iterator).step)
	c.Method("toArray", (*iterator).toArray)
	return c
}

func (c *cursor) objects() *iterator { return &iterator{c.Storage, c.rows, c.object} }

func (c *cursor) object(row []any) goja.Value {
	object := c.NewObject()
	for i, name := range c.rows.Columns() { // defined, not set, since a column may be called __proto__
		c.Put(object, name, c.value(row[i]))
	}
	return object
}

func (c *cursor) array(row []any) goja.Value {
	for i := range row {
		row[i] = c.value(row[i])
	}
	return c.NewArray(row...)
}

func (c *cursor) one(js.Call) goja.Value {
	row := c.next(c.rows)
	if row == nil {
		panic(c.NewError("Error", "Expected exactly one result from SQL query, but got no results."))
	}
	if c.next(c.rows) != nil {
		c.rows.Close()
		panic(c.NewError("Error", "Expected exactly one result from SQL query, but got multiple results."))
	}
	return c.object(row)
}

func (it *iterator) step(js.Call) goja.Value {
	row, result := it.next(it.rows), it.NewObject()
	js.Check(result.Set("done", row == nil))
	if row != nil {
		js.Check(result.Set("value", it.shape(row)))
	}
	return result
}

func (it *iterator) toArray(js.Call) goja.Value {
	var all []any
	for row := it.next(it.rows); row != nil; row = it.next(it.rows) {
		all = append(all, it.shape(row))
	}
	return it.NewArray(all...)
}

func (s *Storage) next(rows *sqlite.Rows) []any {
	s.enter()
	row, err := rows.Next()
	s.raise(err)
	return row
}
