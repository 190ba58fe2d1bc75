// Package state is ctx.storage: a Durable Object's SQL, keys and alarm.
//
// Every call does its work at once, so its promise settles before any other
// event can run; that is the input gate. All that a turn writes is one
// transaction, committed before the turn ends and so before the output gate
// considers what the turn has sent.
package state

import (
	"time"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/sqlite"
)

// API makes the storage of a runner's objects.
type API struct {
	realm  *js.Realm
	loop   *loop.Loop
	engine *sqlite.Engine

	storage     func() *js.Class[view]
	transaction func() *js.Class[view]
	sql         func() *js.Class[sqlView]
	kv          func() *js.Class[kvView]
	cursor      func() *js.Class[cursor]
	iterator    func() *js.Class[iterator]
}

// Install defines the classes, which are built when they are first used.
func Install(realm *js.Realm, l *loop.Loop, guard sqlite.Guard) *API {
	a := &API{realm: realm, loop: l, engine: sqlite.NewEngine(guard)}
	a.storage = js.Global(realm, "DurableObjectStorage", a.storageClass)
	a.transaction = js.Global(realm, "DurableObjectTransaction", a.transactionClass)
	a.sql = js.Global(realm, "SqlStorage", a.sqlClass)
	a.kv = js.Hidden("SyncKvStorage", a.kvClass)
	a.cursor = js.Hidden("Cursor", a.cursorClass)
	a.iterator = js.Hidden("StorageIterator", a.iteratorClass)
	return a
}

// Config is an object's storage as its last commit left it.
type Config struct {
	Task            *loop.Task // the object's; it is killed if the database breaks
	Pager           sqlite.Pager
	Size            uint32 // in pages
	Alarm           int64  // in Unix milliseconds, or zero for none
	HasAlarmHandler func() bool
}

// Storage is one object's.
type Storage struct {
	*js.Realm
	api  *API
	task *loop.Task
	db   *sqlite.DB

	sql, kv *goja.Object // made on demand

	committing       bool           // at the end of this turn
	transactions     []*transaction // the asynchronous ones, the innermost last
	synchronous      int            // calls of transactionSync in progress
	transactionLimit time.Duration

	hasAlarmHandler func() bool
	ringing         int64 // the alarm whose handler is running
}

// view is a way to a Storage: ctx.storage itself, or a transaction's argument.
type view struct {
	*Storage
	txn *transaction // or nil
}

// Open does no work until the storage is used.
func (a *API) Open(c Config) *Storage {
	return &Storage{
		Realm: a.realm, api: a, task: c.Task,
		db:               a.engine.Open(c.Pager, scratch{c.Task}, c.Size, c.Alarm),
		transactionLimit: limits.CriticalSection,
		hasAlarmHandler:  c.HasAlarmHandler,
	}
}

// NewView makes ctx.storage.
func (s *Storage) NewView() *goja.Object { return s.api.storage().Wrap(&view{Storage: s}) }

// Close drops whatever has not been committed. It runs no JavaScript.
func (s *Storage) Close() { s.db.Close() }

// Database returns the database behind ctx.storage, for native code to use in this turn.
func Database(realm *js.Realm, storage goja.Value) *sqlite.DB { return of(realm, storage).enter() }

// AllowTransactions sets how long the asynchronous transactions of ctx.storage may take.
func AllowTransactions(realm *js.Realm, storage goja.Value, limit time.Duration) {
	of(realm, storage).transactionLimit = limit
}

func of(realm *js.Realm, storage goja.Value) *Storage {
	v := js.As[view](realm, storage)
	if v == nil {
		panic(realm.NewTypeError("a DurableObjectStorage was expected"))
	}
	return v.Storage
}

// enter begins every use of the database.
func (s *Storage) enter() *sqlite.DB {
	t, err := s.api.loop.Current()
	s.raise(err)
	if t != s.task {
		panic(s.NewError("Error", "Cannot perform I/O on behalf of a different Durable Object"))
	}
	s.raise(s.db.Broken())
	s.commitSoon()
	return s.db
}

func (s *Storage) commitSoon() {
	if s.committing {
		return
	}
	// If the turn is stopped short and never commits, nothing that it sent may leave.
	s.committing = true
	open := s.task.CloseOutput()
	s.WhenIdle(func() {
		s.committing = false
		if err := s.db.Commit(); err != nil {
			s.task.Kill(err)
		}
		open()
	})
}

// raise throws a failure of the storage. Unlike a misuse, it is a plain Error.
func (s *Storage) raise(err error) {
	if err != nil {
		panic(s.NewError("Error", "%s", err))
	}
}
