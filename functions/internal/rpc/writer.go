package rpc

import (
	"bytes"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// A WritableStream stays where it is. Its borrower gets one whose sink calls the
// lender's writer, so that backpressure and errors come back with each result.

func sinkMethods() [3]string { return [...]string{"write", "close", "abort"} }

// lendWriter aborts the stream if its borrower goes without having ended it.
func (a *API) lendWriter(writer *goja.Object) *capability {
	sink := a.NewObject()
	for _, name := range sinkMethods() {
		js.Check(sink.Set(name, a.Function(name, func(call js.Call) goja.Value {
			return a.Invoke(writer.Get(name), writer, call.Argument(0))
		})))
	}
	c := a.near(sink)
	c.free = func() {
		reason := a.NewError("Error", "the WritableStream was sent by RPC to a script that has finished without closing it")
		a.Await(a.Invoke(sink.Get("abort"), sink, reason), func(bool, goja.Value) {})
	}
	return c
}

func (a *API) borrowWriter(s *stub) *goja.Object {
	lender, sink := a.wrapStub(s), a.NewObject()
	for _, name := range sinkMethods() {
		js.Check(sink.Set(name, a.Function(name, func(call js.Call) goja.Value {
			argument := call.Argument(0)
			if data, ok := a.Bytes(argument); ok && a.IsView(argument) {
				argument = a.NewUint8Array(bytes.Clone(data)) // without the rest of its buffer
			}
			result := a.Invoke(lender.Get(name), lender, argument)
			a.Await(result, func(ok bool, _ goja.Value) {
				if !ok || name != "write" {
					s.dispose()
				}
			})
			return result
		})))
	}
	return a.Construct(a.Get("WritableStream"), sink)
}
