package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

const (
	writableLocked = "This WritableStream is currently locked to a writer."
	writableClosed = "This WritableStream has been closed."
	writerReleased = "This WritableStream writer has been released."
)

// writer holds a stream's lock.
type writer struct {
	stream        *writable // nil once released
	ready, closed *promise
}

func (w *writable) lock() *writer {
	a := w.api
	if w.writer != nil {
		panic(a.NewTypeError(writableLocked))
	}
	w.writer = &writer{stream: w, ready: a.pending(), closed: a.outcome(w.state, w.failure)}
	if !w.accepting() || !w.backpressure {
		w.writer.ready.finish(w.failure == nil, w.failure)
	}
	return w.writer
}

func (d *writer) release() {
	if w := d.stream; w != nil {
		reason := w.api.NewTypeError(writerReleased)
		d.ready, d.closed = w.api.overturned(d.ready, reason), w.api.overturned(d.closed, reason)
		d.stream, w.writer = nil, nil
	}
}

func (a *API) writerClass(name string) *js.Class[writer] {
	c := js.NewClass(a.Realm, name, func(call js.Call) *writer {
		return instance[writable](a, call.Argument(0), "WritableStream").lock()
	})
	c.Getter("closed", func(d *writer) any { return d.closed.Value })
	c.Getter("ready", func(d *writer) any { return d.ready.Value })
	c.Getter("desiredSize", func(d *writer) any {
		switch w := d.stream; {
		case w == nil:
			panic(a.NewTypeError(writerReleased))
		case w.state == open:
			return w.room()
		case w.state == closed:
			return 0
		}
		return nil
	})
	c.Action("releaseLock", func(d *writer, _ js.Call) { d.release() })
	request := func(method string, ask func(*writable, goja.Value) *promise) {
		c.Method(method, func(d *writer, call js.Call) goja.Value {
			if d.stream == nil {
				return a.refused(writerReleased).Value
			}
			return ask(d.stream, call.Argument(0)).Value
		})
	}
	request("write", (*writable).requestWrite)
	request("abort", (*writable).requestAbort)
	request("close", func(w *writable, _ goja.Value) *promise { return w.requestClose() })
	return c
}

// TakeWriter locks a WritableStream for good and returns its writer, or nil for any other value.
func TakeWriter(r *js.Realm, value goja.Value) *goja.Object {
	w := js.As[writable](r, value)
	if w == nil {
		return nil
	}
	return w.api.writers().Wrap(w.lock())
}
