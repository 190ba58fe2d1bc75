package rpc

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// call calls the method at the end of a path of properties, or reads the property there.
type call struct {
	path []string
	get  bool
	args *parcel // empty for a get
}

// outcome is what a call returned or threw. One that never left the isolate may
// have a value in place of a parcel.
type outcome struct {
	threw  bool
	remote bool // another isolate sent it
	parcel *parcel
	value  goja.Value
}

// callee takes over a call, and passes done its outcome, now or later. It never throws.
type callee func(c call, done func(outcome))

// refuse fails a call whose arguments have not been opened.
func (c call) refuse(reason goja.Value, done func(outcome)) {
	c.args.discard()
	done(outcome{threw: true, value: reason})
}

// capability is a callee with a count of the stubs, parcels and calls that need it.
type capability struct {
	callee callee
	free   func() // once nothing does
	shares int
	holder *ledger // of the task that has its handle, if it is in another
}

func (c *capability) share() *capability {
	c.shares++
	return c
}

func (c *capability) release() {
	if c.shares--; c.shares == 0 && c.free != nil {
		c.free()
	}
}

// invoke holds a share during the call, so that disposal never overtakes one.
func (c *capability) invoke(m call, done func(outcome)) {
	c.share()
	c.callee(m, func(o outcome) {
		done(o)
		c.release()
	})
}

// near returns a capability of one of the isolate's own objects, whose disposer it will call.
func (a *API) near(target *goja.Object) *capability {
	return &capability{
		callee: func(c call, done func(outcome)) { a.serve(Entry{Object: target}, c, done) },
		free:   func() { a.disposeOf(target) },
		shares: 1,
	}
}

func (a *API) disposeOf(target *goja.Object) {
	thrown := a.Try(func() {
		if disposer := target.GetSymbol(a.dispose); js.IsFunction(disposer) {
			a.Invoke(disposer, target)
		}
	})
	if thrown != nil {
		a.loop.Report("an RPC target's disposer", thrown.Value())
	}
}
