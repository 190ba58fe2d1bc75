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
