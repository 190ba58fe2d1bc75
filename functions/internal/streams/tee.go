package streams

import "github.com/dop251/goja"

// tee reads as fast as its faster branch. The slower one's chunks wait in memory.
type tee struct {
	source             *Readable
	branches           [2]*Readable
	reasons            [2]goja.Value // why each was cancelled, if it was
	cancelled          *promise
	reading, readAgain bool
}

// Tee locks the stream and returns two that each give all of its chunks.
func (r *Readable) Tee() (*Readable, *Readable) {
	a, ofBytes := r.api, r.bytes != nil
	t := &tee{source: r, cancelled: a.pending()}
	a.Await(r.lock().closed.Value, func(ok bool, reason goja.Value) {
		if !ok {
			a.Later(func() { t.finish(func(b *Readable) { b.fail(reason) }) }) // after a chunk on its way
		}
	})
	for i := range t.branches {
		b := a.newReadable(strategy{highWaterMark: 1}, ofBytes)
		if ofBytes {
			b.highWaterMark = 0
		}
		b.length, b.pull = r.Length(), t.pull
		b.cancel = func(reason goja.Value) goja.Value {
			if t.reasons[i] = reason; t.reasons[1-i] != nil {
				t.cancelled.settle(true, r.abandon(a.NewArray(t.reasons[0], t.reasons[1])))
			}
			return t.cancelled.Value
		}
		b.startAfter(goja.Undefined())
		t.branches[i] = b
	}
	return t.branches[0], t.branches[1]
}

func (t *tee) pull(goja.Value) goja.Value {
	if t.readAgain = t.reading; !t.reading {
		t.reading = true
		t.source.read(func(outcome state, chunk goja.Value) {
			switch outcome {
			case open:
				t.source.api.Later(func() { t.share(chunk) })
			case closed:
				t.finish((*Readable).end)
			}
		})
	}
	return goja.Undefined()
}

func (t *tee) share(chunk goja.Value) {
	t.readAgain = false
	for _, b := range t.branches {
		if b.bytes == nil {
			b.enqueue(chunk)
		} else {
			data, _ := b.api.Bytes(chunk)
			b.enqueueCopy(data)
		}
	}
	if t.reading = false; t.readAgain {
		t.pull(nil)
	}
}

func (t *tee) finish(end func(*Readable)) {
	for _, b := range t.branches {
		end(b)
	}
	if t.reasons[0] == nil || t.reasons[1] == nil {
		t.cancelled.resolve()
	}
}
