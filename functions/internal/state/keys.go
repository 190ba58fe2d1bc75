package state

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/clone"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/sqlite"
)

// kvView is storage.kv, the synchronous way to the same keys.
type kvView struct{ *Storage }

func (a *API) kvClass(name string) *js.Class[kvView] {
	c := js.NewClass[kvView](a.realm, name, nil)
	c.Method("get", func(v *kvView, call js.Call) goja.Value { return v.getOne(v.Text(call, 0)) })
	c.Action("put", func(v *kvView, call js.Call) { v.putOne(v.Text(call, 0), call.Argument(1)) })
	c.Method("delete", func(v *kvView, call js.Call) goja.Value { return v.ToValue(v.deleteOne(v.Text(call, 0))) })
	c.Method("list", func(v *kvView, call js.Call) goja.Value {
		return a.iterator().Wrap(&iterator{v.Storage, v.listRows(call.Argument(0)), func(row []any) goja.Value {
			return v.NewArray(row[0], clone.Decode(v.Realm, row[1].([]byte)))
		}})
	})
	return c
}

func (s *Storage) getOne(key string) goja.Value {
	data, err := s.enter().Get(key)
	if s.raise(err); data == nil {
		return goja.Undefined()
	}
	return clone.Decode(s.Realm, data)
}

func (s *Storage) putOne(key string, value goja.Value) {
	data := clone.Encode(s.Realm, value, limits.RowBytes)
	s.raise(s.enter().Put(key, data))
}

func (s *Storage) deleteOne(key string) bool {
	found, err := s.enter().Delete(key)
	s.raise(err)
	return found
}

func (s *Storage) listRows(options goja.Value) *sqlite.Rows {
	r := sqlite.Range{Reverse: s.Flag(options, "reverse")}
	start, after := s.Option(options, "start"), s.Option(options, "startAfter")
	switch {
	case start != nil && after != nil:
		panic(s.NewTypeError("list() cannot be called with both start and startAfter values."))
	case start != nil:
		r.Start = start.String()
	case after != nil:
		r.Start = after.String() + "\x00"
	}
	if end := s.Option(options, "end"); end != nil {
		r.End = new(end.String())
	}
	if prefix := s.Option(options, "prefix"); prefix != nil {
		r.Prefix = prefix.String()
	}
	if limit := s.Option(options, "limit"); limit != nil {
		if r.Limit = limit.ToInteger(); r.Limit <= 0 {
			panic(s.NewTypeError("List limit must be positive."))
		}
	}
	rows, err := s.enter().List(r)
	s.raise(err)
	return rows
}

// keys returns the first argument, in order, if it is an array.
func (v *view) keys(call js.Call) (keys []string, many bool) {
	array, ok := call.Argument(0).(*goja.Object)
	if !ok || array.ClassName() != "Array" {
		return nil, false
	}
	v.ForOf(array, func(key goja.Value) bool {
		keys = append(keys, key.String())
		return true
	})
	slices.Sort(keys)
	return keys, true
}

func (v *view) newMap() (m *goja.Object, set func(key any, value goja.Value)) {
	m = v.Construct(v.Get("Map"))
	method := m.Get("set")
	return m, func(key any, value goja.Value) { v.Invoke(method, m, v.ToValue(key), value) }
}

func (v *view) get(call js.Call) goja.Value {
	keys, many := v.keys(call)
	if !many {
		return v.getOne(v.Text(call, 0))
	}
	found, set := v.newMap()
	for _, key := range keys {
		if value := v.getOne(key); !goja.IsUndefined(value) {
			set(key, value)
		}
	}
	return found
}

func (v *view) list(call js.Call) goja.Value {
	found, set := v.newMap()
	rows := v.listRows(call.Argument(0))
	defer rows.Close()
	for row := v.next(rows); row != nil; row = v.next(rows) {
		set(row[0], clone.Decode(v.Realm, row[1].([]byte)))
	}
	return found
}

func (v *view) delete(call js.Call) goja.Value {
	keys, many := v.keys(call)
	if !many {
		return v.ToValue(v.deleteOne(v.Text(call, 0)))
	}
	deleted := 0
	for _, key := range keys {
		if v.deleteOne(key) {
			deleted++
		}
	}
	return v.ToValue(deleted)
}

func (v *view) put(call js.Call) goja.Value {
	entries, many := call.Argument(0).(*goja.Object)
	_, hasOptions := call.Argument(1).(*goja.Object)
	switch {
	case many && (hasOptions || js.IsNullish(call.Argument(1))):
		v.atomically(func() {
			for _, key := range entries.Keys() {
				if value := v.Member(entries, key); !goja.IsUndefined(value) {
					v.putOne(key, value)
				}
			}
		})
	case many:
		panic(v.NewTypeError("put() takes a key and a value, or an object of entries"))
	case goja.IsUndefined(call.Argument(1)):
		panic(v.NewTypeError("put() called with undefined value."))
	default:
		v.putOne(v.Text(call, 0), call.Argument(1))
	}
	return goja.Undefined()
}
