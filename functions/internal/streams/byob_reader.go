package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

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
