package state

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// transaction is an asynchronous one. No other event runs while it is open.
type transaction struct {
	over       bool   // it has been released or rolled back
	rolledBack bool   // by the script
	end        func() // set once its callback has settled
}

func (v *view) transactionSync(call js.Call) (result goja.Value) {
	fn := v.callback(call)
	v.atomically(func() { result = v.Invoke(fn, goja.Undefined()) })
	return result
}

// atomically undoes the writes of fn if it throws.
func (s *Storage) atomically(fn func()) {
	db := s.enter()
	s.raise(db.Begin())
	s.synchronous++
	thrown := s.Try(fn)
	s.synchronous--
	if thrown != nil {
		s.raise(db.Rollback())
		panic(thrown)
	}
	s.raise(db.Release())
}

func (v *view) transaction(call js.Call) goja.Value {
	return v.Promise(func(settle js.Settle) {
		fn, context := v.callback(call), v.api.loop.Context()
		v.enter()
		// This has a later turn, so what was written before it has been committed.
		v.task.BlockFor(v.transactionLimit, func(done func()) {
			v.api.loop.SetContext(context)
			v.begin(fn, func(result func() goja.Value) {
				done()
				settle(result)
			})
		})
	})
}

func (s *Storage) callback(call js.Call) goja.Value {
	if !js.IsFunction(call.Argument(0)) {
		panic(s.NewTypeError("a transaction needs a function to run"))
	}
	return call.Argument(0)
}

func (s *Storage) begin(fn goja.Value, settle js.Settle) {
	s.commitSoon()
	if err := s.db.Begin(); err != nil {
		settle(func() goja.Value { panic(s.NewError("Error", "%s", err)) })
		return
	}
	txn := &transaction{}
	s.transactions = append(s.transactions, txn)
	outcome := s.Promise(func(settle js.Settle) {
		settle(func() goja.Value { return s.Invoke(fn, goja.Undefined(), s.api.transaction().Wrap(&view{s, txn})) })
	})
	s.Await(outcome, func(ok bool, result goja.Value) {
		txn.end = func() {
			err := s.finish(txn, ok)
			settle(func() goja.Value {
				if s.raise(err); !ok {
					panic(result)
				}
				return result
			})
		}
		s.unwind()
	})
}

// unwind ends transactions from the inside out, whichever's callback settled first.
func (s *Storage) unwind() {
	for n := len(s.transactions); n > 0 && s.transactions[n-1].end != nil; n = len(s.transactions) {
		txn := s.transactions[n-1]
		s.transactions = s.transactions[:n-1]
		txn.end()
	}
}

func (s *Storage) finish(txn *transaction, keep bool) error {
	if txn.over {
		return nil
	}
	txn.over = true
	if s.commitSoon(); keep {
		return s.db.Release()
	}
	return s.db.Rollback()
}

func (v *view) rollback(js.Call) {
	v.enter()
	switch {
	case v.txn == nil:
		panic(v.NewTypeError("Illegal invocation: rollback was called on the wrong kind of object"))
	case v.txn.rolledBack:
	case v.txn.over:
		panic(v.NewError("Error", "Cannot rollback() a transaction that has ended"))
	case v.synchronous > 0 || v.transactions[len(v.transactions)-1] != v.txn:
		panic(v.NewError("Error", "Cannot rollback() a transaction while another is open inside it"))
	default:
		v.txn.rolledBack = true
		v.raise(v.finish(v.txn, false))
	}
}
