package language

import (
	"strconv"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// gathering is one call of Array.fromAsync.
type gathering struct {
	*api
	settle       js.Settle
	mapper, this goja.Value
	array        *goja.Object
	count        int64

	items    *goja.Object // an iterator, or an array-like if next is nil
	next     goja.Value
	length   int64 // of an array-like
	isAsync  bool  // next's results are awaited, and not their values
	closable bool  // a failure now is not the iterator's own, so it must be told
}

func (a *api) fromAsync(call js.Call) goja.Value {
	return a.Promise(func(settle js.Settle) {
		g := &gathering{api: a, settle: settle, mapper: call.Argument(1), this: call.Argument(2)}
		if !goja.IsUndefined(g.mapper) {
			a.function(g.mapper, "the mapper")
		}
		g.items = call.Argument(0).ToObject(a.Runtime)
		begin := g.items.GetSymbol(goja.SymAsyncIterator)
		if g.isAsync = !js.IsNullish(begin); !g.isAsync {
			begin = g.items.GetSymbol(goja.SymIterator)
		}
		if js.IsNullish(begin) {
			g.length = a.Member(g.items, "length").ToInteger()
		} else {
			g.items = a.Invoke(begin, call.Argument(0)).ToObject(a.Runtime)
			g.next = a.Member(g.items, "next")
		}
		g.array = a.NewArray()
		if construct, ok := goja.AssertConstructor(call.This); ok {
			var err error
			g.array, err = construct(nil)
			js.Check(err)
		}
		g.advance()
	})
}

func (g *gathering) advance() {
	switch g.closable = false; {
	case g.isAsync:
		g.await(g.Invoke(g.next, g.items), g.step)
	case g.next != nil:
		g.step(g.Invoke(g.next, g.items))
	case g.count < g.length:
		g.await(g.Member(g.items, g.index()), g.take)
	default:
		g.finish()
	}
}

func (g *gathering) step(value goja.Value) {
	result, ok := value.(*goja.Object)
	if !ok {
		panic(g.NewTypeError("an iterator's next() must give an object"))
	}
	if g.Flag(result, "done") {
		g.finish()
		return
	}
	item := g.Member(result, "value")
	if g.closable = true; g.isAsync {
		g.take(item)
	} else {
		g.await(item, g.take)
	}
}

func (g *gathering) take(item goja.Value) {
	if goja.IsUndefined(g.mapper) {
		g.add(item)
	} else {
		g.await(g.Invoke(g.mapper, g.this, item, g.ToValue(g.count)), g.add)
	}
}

func (g *gathering) add(item goja.Value) {
	g.Put(g.array, g.index(), item)
	g.count++
	g.advance()
}

func (g *gathering) index() string { return strconv.FormatInt(g.count, 10) }

func (g *gathering) finish() {
	js.Check(g.array.Set("length", g.count))
	g.settle(func() goja.Value { return g.array })
}

// await goes on with then, unless value is rejected. If either fails, so does the call.
func (g *gathering) await(value goja.Value, then func(goja.Value)) {
	g.Await(value, func(ok bool, result goja.Value) {
		if !ok {
			g.fail(result)
		} else if thrown := g.Try(func() { then(result) }); thrown != nil {
			g.fail(thrown.Value())
		}
	})
}

func (g *gathering) fail(reason goja.Value) {
	closed := goja.Undefined()
	if g.closable {
		_ = g.Try(func() { closed = g.Invoke(g.Member(g.items, "return"), g.items) }) // the first failure is the one to report
	}
	g.Await(closed, func(bool, goja.Value) { g.settle(func() goja.Value { panic(reason) }) })
}
