package streams

import (
	"bytes"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

// FromSource returns a byte stream of source, which it leaves alone until read.
func (a *API) FromSource(source loop.Source) *Readable {
	r := a.newReadable(strategy{}, true)
	r.attach(source)
	return r
}

func (r *Readable) attach(source loop.Source) {
	a := r.api
	r.source, r.length, r.highWaterMark, r.started = source, source.Length(), 0, true
	r.cancel = func(goja.Value) goja.Value {
		source.Cancel()
		return goja.Undefined()
	}
	r.pull = func(goja.Value) goja.Value {
		p := a.pending()
		source.Read(func(chunk wire.Chunk) {
			if chunk.Error != "" {
				failure := Failure(source)
				if failure == nil {
					failure = a.NewTypeError("%s", chunk.Error)
				}
				p.reject(failure)
				return
			}
			if r.enqueueCopy(chunk.Data); chunk.Last {
				r.end()
			}
			r.pullIfNeeded() // the chunk may have been empty
			p.resolve()
		})
		return p.Value
	}
}

// enqueueCopy adds bytes, if there are any, to a stream of either kind.
func (r *Readable) enqueueCopy(data []byte) {
	switch {
	case len(data) == 0 || !r.accepting():
	case r.bytes != nil:
		r.enqueueBytes(viewOf(bytes.Clone(data)))
	default:
		r.enqueue(r.api.NewUint8Array(bytes.Clone(data)))
	}
}

// Length returns how many bytes the stream will give, or web.UnknownLength.
func (r *Readable) Length() int64 {
	if r.disturbed {
		return web.UnknownLength
	}
	return r.length
}

// Fail errors the stream, unless it has ended.
func (r *Readable) Fail(reason goja.Value) {
	r.source = nil // or Take would go round the failure
	r.fail(reason)
}

// Untouched reports whether the stream is a body that Take will give back as it came.
func (r *Readable) Untouched() bool { return r.source != nil && !r.disturbed }

// Take locks the stream for good and returns its bytes.
func (r *Readable) Take() loop.Source {
	r.lock()
	source := r.source
	if r.Untouched() {
		r.source = nil
		r.close()
	} else {
		source = &drain{stream: r, length: r.Length()}
	}
	r.disturbed = true
	return source
}

// TakeText is Take for a stream that may also have strings, which become UTF-8.
func (r *Readable) TakeText() loop.Source {
	source := r.Take()
	if d, ok := source.(*drain); ok {
		d.text = true
	}
	return source
}

// Failure returns what a source failed with, or nil if no script's value is the
// cause. A source that runs a script's code says so with a method of this name.
func Failure(source loop.Source) goja.Value {
	if d, ok := source.(interface{ Failure() goja.Value }); ok {
		return d.Failure()
	}
	return nil
}
