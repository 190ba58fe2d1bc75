package state

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

func (a *API) storageClass(name string) *js.Class[view] {
	c := a.operations(name)
	c.Getter("sql", func(v *view) any {
		if v.sql == nil {
			v.sql = a.sql().Wrap(&sqlView{v.Storage})
		}
		return v.sql
	})
	c.Getter("kv", func(v *view) any {
		if v.kv == nil {
			v.kv = a.kv().Wrap(&kvView{v.Storage})
		}
		return v.kv
	})
	promised(c, "deleteAll", (*view).deleteAll)
	c.Method("transaction", (*view).transaction)
	c.Method("transactionSync", (*view).transactionSync)
	c.Method("sync", func(v *view, _ js.Call) goja.Value {
		return v.Promise(func(settle js.Settle) {
			v.enter()
			v.task.AfterOutput(func() { settle(goja.Undefined) })
		})
	})
	for _, method := range []string{"getCurrentBookmark", "getBookmarkForTime", "onNextSessionRestoreBookmark"} {
		promised(c, method, func(v *view, _ js.Call) goja.Value {
			panic(v.NewError("Error", "%s(): point-in-time recovery is not supported", method))
		})
	}
	return c
}

func (a *API) transactionClass(name string) *js.Class[view] {
	c := a.operations(name)
	c.Action("rollback", (*view).rollback)
	c.Action("deleteAll", func(v *view, _ js.Call) {
		panic(v.NewError("Error", "Cannot call deleteAll() within a transaction"))
	})
	return c
}

// operations makes a class with what storage and transactions have in common. Their
// options allowConcurrency, allowUnconfirmed and noCache only permit less care, and are ignored.
func (a *API) operations(name string) *js.Class[view] {
	c := js.NewClass[view](a.realm, name, nil)
	promised(c, "get", (*view).get)
	promised(c, "put", (*view).put)
	promised(c, "delete", (*view).delete)
	promised(c, "list", (*view).list)
	promised(c, "getAlarm", (*view).getAlarm)
	promised(c, "setAlarm", (*view).setAlarm)
	promised(c, "deleteAlarm", (*view).deleteAlarm)
	return c
}

// promised defines a method that works at once, and returns a promise of the outcome.
func promised(c *js.Class[view], name string, fn func(*view, js.Call) goja.Value) {
	c.Method(name, func(v *view, call js.Call) goja.Value {
		return v.Promise(func(settle js.Settle) {
			if v.txn != nil && v.txn.over {
				panic(v.NewError("Error", "Cannot %s() on a transaction that has ended or been rolled back", name))
			}
			settle(func() goja.Value { return fn(v, call) })
		})
	})
}

func (v *view) deleteAll(js.Call) goja.Value {
	v.raise(v.enter().Wipe())
	return goja.Undefined()
}
