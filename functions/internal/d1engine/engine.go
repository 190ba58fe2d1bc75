// Package d1engine is the runner's side of a D1 database: a built-in Durable
// Object, and the queries, imports and exports that it runs on its own storage.
//
// The object is a little TypeScript that orders requests and opens transactions.
// Rows never become JavaScript values, so integers and texts stay exact.
package d1engine

import (
	"errors"
	"net/http"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/sqlite"
	"github.com/ledgestore/ledge/functions/internal/state"
)

// engine is the native half of one object. Its methods are the Engine of object.ts.
type engine struct {
	*js.Realm
	storage goja.Value
}

// Hook returns the function that makes an Engine of a ctx.storage. It raises that
// storage's limits, so it is not for users' scripts.
func Hook(realm *js.Realm) goja.Value {
	return realm.Function("d1", func(call js.Call) goja.Value {
		e := engine{realm, call.Argument(0)}
		e.db().AllowStatements(limits.DumpStatementBytes)
		state.AllowTransactions(realm, e.storage, limits.DumpCPU)
		return e.object(methods{
			"query":    func(request []byte) goja.Value { return e.bytes(query(e.db(), request)) },
			"importer": e.importer,
			"exporter": e.exporter,
		})
	})
}

// db must be called in each turn that uses the database.
func (e engine) db() *sqlite.DB { return state.Database(e.Realm, e.storage) }

func (e engine) importer([]byte) goja.Value {
	im, err := newImporter(e.db())
	e.raise(err)
	return e.object(methods{
		"write": func(chunk []byte) goja.Value {
			im.db = e.db()
			return e.bytes(nil, im.write(chunk))
		},
		"end": func([]byte) goja.Value {
			im.db = e.db()
			return e.bytes(im.end())
		},
	})
}

func (e engine) exporter(options []byte) goja.Value {
	x, err := newExporter(e.db(), options)
	e.raise(err)
	return e.object(methods{
		"read": func([]byte) goja.Value {
			x.db = e.db()
			return e.bytes(x.read())
		},
		"close": func([]byte) goja.Value {
			x.close()
			return goja.Undefined()
		},
	})
}

// methods each take bytes, or nothing.
type methods map[string]func([]byte) goja.Value

func (e engine) object(all methods) goja.Value {
	object := e.NewObject()
	for name, method := range all {
		js.Check(object.Set(name, e.Function(name, func(call js.Call) goja.Value {
			data, _ := e.Bytes(call.Argument(0))
			return method(data)
		})))
	}
	return object
}

func (e engine) bytes(data []byte, err error) goja.Value {
	if e.raise(err); len(data) == 0 {
		return goja.Undefined()
	}
	return e.NewUint8Array(data)
}

func (e engine) raise(err error) {
	if err == nil {
		return
	}
	thrown := e.NewError("Error", "%s", err)
	if errors.Is(err, errReadOnly) {
		js.Check(thrown.Set("status", http.StatusForbidden))
	}
	panic(thrown)
}
