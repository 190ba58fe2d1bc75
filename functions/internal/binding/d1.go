package binding

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// d1Classes are built when a script is first given a database.
type d1Classes struct {
	databases, sessions *js.Class[database]
	statements          *js.Class[statement]
}

// database is a D1Database or a D1DatabaseSession. A database has one copy, so
// every session sees every write, and its bookmark is only passed around.
type database struct {
	binding  string
	bookmark string
}

func (a *api) newDatabase(binding string) *goja.Object {
	if a.d1 == nil {
		a.d1 = &d1Classes{databases: a.databaseClass(), sessions: a.sessionClass(), statements: a.statementClass()}
	}
	return a.d1.databases.Wrap(&database{binding: binding})
}

func (a *api) queryingClass(name string) *js.Class[database] {
	c := js.NewClass[database](a.Realm, name, nil)
	c.Method("prepare", func(d *database, call js.Call) goja.Value {
		return a.d1.statements.Wrap(&statement{database: d, SQLStatement: wire.SQLStatement{SQL: a.Text(call, 0)}})
	})
	method(a, c, "batch", a.d1Batch)
	return c
}

func (a *api) databaseClass() *js.Class[database] {
	c := a.queryingClass("D1Database")
	method(a, c, "exec", a.d1Exec)
	method(a, c, "dump", func(*database, js.Call, js.Settle) {
		panic(a.d1Error("D1_DUMP_ERROR", "dump() is not supported: use `ledge d1 export` or `wrangler d1 export`"))
	})
	c.Method("withSession", func(d *database, call js.Call) goja.Value {
		session := &database{binding: d.binding}
		if from := call.Argument(0); !js.IsNullish(from) {
			if text := strings.TrimSpace(from.String()); text != "first-primary" && text != "first-unconstrained" {
				session.bookmark = text
			}
		}
		return a.d1.sessions.Wrap(session)
	})
	return c
}

func (a *api) sessionClass() *js.Class[database] {
	c := a.queryingClass("D1DatabaseSession")
	c.Method("getBookmark", func(d *database, _ js.Call) goja.Value {
		if d.bookmark == "" {
			return goja.Null()
		}
		return a.ToValue(d.bookmark)
	})
	return c
}

func (a *api) d1Batch(d *database, call js.Call, settle js.Settle) {
	const misuse = "batch() takes an array of prepared statements"
	items, ok := a.items(call.Argument(0), limits.QueryStatements, "statements")
	if !ok {
		panic(a.NewTypeError(misuse))
	}
	var batch wire.SQLBatch
	for _, item := range items {
		s := js.As[statement](a.Realm, item)
		if s == nil {
			panic(a.NewTypeError(misuse))
		}
		batch.Statements = append(batch.Statements, s.SQLStatement)
	}
	a.d1Send(d, batch, settle, func(results *goja.Object) goja.Value { return results })
}

// d1Exec takes each line for a query, as Cloudflare does.
func (a *api) d1Exec(d *database, call js.Call, settle js.Settle) {
	batch := wire.SQLBatch{Lines: true}
	for line := range strings.SplitSeq(strings.TrimSpace(a.Text(call, 0)), "\n") {
		batch.Statements = append(batch.Statements, wire.SQLStatement{SQL: line})
	}
	a.d1Send(d, batch, settle, func(results *goja.Object) goja.Value {
		var duration float64
		a.ForOf(results, func(result goja.Value) bool {
			duration += a.Option(a.Option(result, "meta"), "duration").ToFloat()
			return true
		})
		return a.record(field{"count", results.Get("length")}, field{"duration", duration})
	})
}

func (a *api) d1Error(code, format string, args ...any) *goja.Object {
	reason := fmt.Sprintf(format, args...)
	thrown := a.NewError("Error", "%s: %s", code, reason)
	a.Hide(thrown, "cause", a.NewError("Error", "%s", reason))
	return thrown
}
