package streams

import (
	"bytes"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/loop"
)

// Sink takes the bytes of a native stream, one step at a time. done is given
// what a step failed with, or nil.
type Sink interface {
	Write(data []byte, done func(failure goja.Value))
	Close(done func(failure goja.Value))
	Abort(reason goja.Value)
}

// Duplex is the two streams of a connection.
type Duplex struct {
	// Readable and Writable are what a script sees.
	Readable, Writable *goja.Object

	out *writable
}

// NewDuplex returns streams that read source and write to sink.
func (a *API) NewDuplex(source loop.Source, to Sink) *Duplex {
	w := a.newWritable(strategy{highWaterMark: 1})
	step := func(begin func(done func(goja.Value))) goja.Value {
		p := a.pending()
		begin(func(failure goja.Value) { p.finish(failure == nil, failure) })
		return p.Value
	}
	w.write = func(chunk goja.Value) goja.Value {
		data := bytes.Clone(a.chunkBytes(chunk))
		return step(func(done func(goja.Value)) { to.Write(data, done) })
	}
	w.close = func(goja.Value) goja.Value { return step(to.Close) }
	w.abort = func(reason goja.Value) goja.Value {
		to.Abort(reason)
		return goja.Undefined()
	}
	w.startAfter(goja.Undefined())
	return &Duplex{Readable: a.FromSource(source).Object(), Writable: a.writables().Wrap(w), out: w}
}

// Flush calls then once every write made so far has ended, however it fared.
func (d *Duplex) Flush(then func()) {
	last := goja.Undefined()
	if n := len(d.out.writes); n > 0 {
		last = d.out.writes[n-1].Value
	}
	d.out.api.Await(last, func(bool, goja.Value) { then() })
}

// CloseWritable closes the stream after what it holds, whoever has its lock.
func (d *Duplex) CloseWritable() {
	if d.out.accepting() {
		d.out.requestClose()
	}
}

// FailWritable errors the stream, unless it has ended.
func (d *Duplex) FailWritable(reason goja.Value) { d.out.fail(reason) }
