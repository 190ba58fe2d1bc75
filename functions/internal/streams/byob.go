package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

type byteController struct{ *Readable }

func (a *API) byteControllerClass(name string) *js.Class[byteController] {
	c := js.NewClass[byteController](a.Realm, name, nil)
	c.Getter("desiredSize", func(r *byteController) any { return r.desiredSize() })
	c.Getter("byobRequest", (*byteController).byobRequest)
	c.Action("error", func(r *byteController, call js.Call) { r.fail(call.Argument(0)) })
	c.Action("enqueue", func(r *byteController, call js.Call) {
		chunk, buffer := a.inspect(call.Argument(0))
		if chunk.length == 0 {
			panic(a.NewTypeError("a byte stream cannot take an empty chunk"))
		}
		r.requireAccepting()
		if request := r.bytes.request; request != nil && request.buffer == buffer {
			panic(a.NewTypeError("bytes written to byobRequest.view must be given with respond(), not enqueue()"))
		}
		buffer.Detach()
		r.enqueueBytes(chunk)
	})
	c.Action("close", func(r *byteController, _ js.Call) {
		r.requireAccepting()
		if failure := r.closeBytes(); failure != nil {
			panic(failure)
		}
	})
	return c
}

// byobRequest lends the source the unfilled part of a reader's buffer.
type byobRequest struct {
	stream       *Readable // nil once answered
	buffer       goja.ArrayBuffer
	view, object goja.Value
}

func (r *byteController) byobRequest() any {
	a, q := r.api, r.bytes
	if len(q.targets) == 0 {
		return nil
	}
	if q.request == nil {
		t := q.targets[0]
		request := &byobRequest{stream: r.Readable, buffer: a.NewArrayBuffer(t.buffer)}
		request.view = a.exposeIn(request.buffer, view{offset: t.offset + t.filled, length: t.length - t.filled, class: "Uint8Array"})
		request.object, q.request = a.byobRequests().Wrap(request), request
	}
	return q.request.object
}

func (a *API) byobRequestClass(name string) *js.Class[byobRequest] {
	c := js.NewClass[byobRequest](a.Realm, name, nil)
	c.Getter("view", func(b *byobRequest) any { return b.view })
	c.Getter("atLeast", func(b *byobRequest) any {
		if b.stream == nil {
			return nil
		}
		t := b.stream.bytes.targets[0]
		return t.minimum - t.filled
	})
	c.Action("respond", func(b *byobRequest, call js.Call) {
		n := int(a.byteCount(call.Argument(0)))
		if a.checkResponse(b, n); b.buffer.Detached() {
			panic(a.NewTypeError("the request's buffer is detached: use respondWithNewView()"))
		}
		b.stream.respond(n)
	})
	c.Action("respondWithNewView", func(b *byobRequest, call js.Call) {
		v, buffer := a.inspect(call.Argument(0))
		t := a.checkResponse(b, v.length)
		if v.offset != t.offset+t.filled || len(v.buffer) != len(t.buffer) {
			panic(a.NewError("RangeError", "the view must start where the request's view does, in a buffer of the same size"))
		}
		buffer.Detach()
		t.buffer = v.buffer
		b.stream.respond(v.length)
	})
	return c
}

// checkResponse returns the request's target, if it can take n bytes.
func (a *API) checkResponse(b *byobRequest, n int) *target {
	if b.stream == nil {
		panic(a.NewTypeError("This ReadableStreamBYOBRequest has been invalidated."))
	}
	if (n == 0) != (b.stream.state == closed) {
		panic(a.NewTypeError("a response must have bytes while the stream is open, and none once it is closed"))
	}
	t := b.stream.bytes.targets[0]
	if n > t.length-t.filled {
		panic(a.NewError("RangeError", "the response is larger than the request's view"))
	}
	return t
}

type byobReader struct{ *reader }

func (r *Readable) lockBYOB() *byobReader {
	if r.bytes == nil {
		panic(r.api.NewTypeError("This ReadableStream does not support BYOB reads."))
	}
	d := r.lock()
	d.byob = true
	return &byobReader{d}
}

func (a *API) byobReaderClass(name string) *js.Class[byobReader] {
	c := js.NewClass(a.Realm, name, func(call js.Call) *byobReader {
		return instance[Readable](a, call.Argument(0), "ReadableStream").lockBYOB()
	})
	c.Method("read", func(d *byobReader, call js.Call) goja.Value {
		return a.readInto(d, call.Argument(0), a.Option(call.Argument(1), "min"), false)
	})
	c.Method("readAtLeast", func(d *byobReader, call js.Call) goja.Value {
		return a.readInto(d, call.Argument(1), call.Argument(0), true)
	})
	defineReader(a, c, func(d *byobReader) *reader { return d.reader })
	return c
}

// readInto starts a BYOB read. With apart set, as for Cloudflare's readAtLeast,
// the last bytes come in a result of their own before the one that says done.
func (a *API) readInto(d *byobReader, array, minimum goja.Value, apart bool) goja.Value {
	p := a.pending()
	answer := a.answering(p)
	thrown := a.Try(func() {
		elements := int64(1)
		if minimum != nil {
			elements = a.byteCount(minimum)
		}
		v, buffer := a.inspect(array)
		switch {
		case v.length == 0 || elements == 0:
			panic(a.NewTypeError("a read must ask for at least one element"))
		case elements > int64(v.length/v.elementSize()):
			panic(a.NewError("RangeError", "a read's minimum cannot be more than its array holds"))
		case d.stream == nil:
			panic(a.NewTypeError(readerReleased))
		}
		buffer.Detach()
		t := &target{view: v, minimum: int(elements) * v.elementSize()}
		d.stream.readInto(t, func(outcome state, value goja.Value) {
			if apart && outcome == closed && t.filled > 0 && !goja.IsUndefined(value) {
				outcome = open
			}
			answer(outcome, value)
		})
	})
	if thrown != nil {
		p.reject(thrown.Value())
	}
	return p.Value
}
