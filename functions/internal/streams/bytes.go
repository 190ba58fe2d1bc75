package streams

import (
	"bytes"

	"github.com/dop251/goja"
)

// byteQueue is where a byte stream's chunks meet the buffers that wait for them.
type byteQueue struct {
	chunks       []view
	total        int
	targets      []*target    // one for each pending read that has a buffer
	request      *byobRequest // the first target, while the source can see it
	autoAllocate int
}

// target is a buffer being filled: the standard's pull-into descriptor.
type target struct {
	view
	filled, minimum int
	orphaned        bool // its reader has let go, so what it gets is queued
}

func (q *byteQueue) push(chunk view) {
	chunk.class = "Uint8Array"
	q.chunks, q.total = append(q.chunks, chunk), q.total+chunk.length
}

func (q *byteQueue) pop() view {
	chunk := shift(&q.chunks)
	q.total -= chunk.length
	return chunk
}

// fill moves queued bytes to t, and reports whether it has enough. If it has,
// it holds whole elements only.
func (q *byteQueue) fill(t *target) (ready bool) {
	end := min(t.length, t.filled+q.total)
	if whole := end - end%t.elementSize(); whole >= t.minimum {
		end, ready = whole, true
	}
	for t.filled < end {
		head := &q.chunks[0]
		n := copy(t.data()[t.filled:end], head.data())
		t.filled, q.total, head.offset, head.length = t.filled+n, q.total-n, head.offset+n, head.length-n
		if head.length == 0 {
			shift(&q.chunks)
		}
	}
	return ready
}

// revoke takes the first target back from the source.
func (q *byteQueue) revoke() {
	if q.request != nil {
		q.request.buffer.Detach()
		q.request.stream, q.request.view, q.request = nil, goja.Null(), nil
	}
}

// orphan keeps only the target that the source may be writing to.
func (q *byteQueue) orphan() {
	if len(q.targets) > 0 {
		q.targets[0].orphaned, q.targets = true, []*target{q.targets[0]}
	}
}

// salvage queues the bytes of an orphaned first target.
func (q *byteQueue) salvage() {
	if len(q.targets) > 0 && q.targets[0].orphaned {
		if t := shift(&q.targets); t.filled > 0 {
			q.push(viewOf(bytes.Clone(t.data()[:t.filled])))
		}
	}
}

// allocate gives a default read a buffer, if the source asked for that.
func (r *Readable) allocate() {
	if q := r.bytes; q.autoAllocate > 0 {
		q.targets = append(q.targets, &target{view: viewOf(make([]byte, q.autoAllocate)), minimum: 1})
	}
}

// enqueueBytes adds a chunk that is not empty to a byte stream.
func (r *Readable) enqueueBytes(chunk view) {
	if q := r.bytes; r.accepting() {
		q.revoke()
		q.salvage()
		q.push(chunk)
		r.serve(nil)
	}
}

// serve completes the reads that it can: first done's, if there is one. Reads
// are answered last, since answering one can run a script.
func (r *Readable) serve(done *target) {
	q := r.bytes
	var answers []func()
	answer := func(v view) {
		receive := shift(&r.reader.reads)
		answers = append(answers, func() { receive(open, r.api.expose(v)) })
	}
	if done != nil {
		answer(done.contents())
	}
	for r.awaited() && q.total > 0 {
		if !r.reader.byob {
			if answer(q.pop()); len(q.targets) > 0 {
				shift(&q.targets)
			}
		} else if q.fill(q.targets[0]) {
			answer(shift(&q.targets).contents())
		}
	}
	for _, give := range answers {
		give()
	}
	r.dequeued()
}

func (t *target) contents() view {
	v := t.view
	v.length = t.filled
	return v
}

// readInto serves a BYOB reader.
func (r *Readable) readInto(t *target, receive receiver) {
	q := r.bytes
	switch r.disturbed = true; {
	case r.state == errored:
		receive(errored, r.failure)
	case r.state == closed && !r.awaited():
		receive(closed, r.api.expose(t.contents()))
	case len(q.targets) == 0 && q.fill(t):
		r.dequeued()
		receive(open, r.api.expose(t.contents()))
	default:
		q.targets, r.reader.reads = append(q.targets, t), append(r.reader.reads, receive)
		if r.closing && r.state == open { // the last bytes are fewer than the read asked for
			r.closing = false
			r.end()
		}
		r.pullIfNeeded()
	}
}

// respond takes n bytes that the source wrote to the first target.
func (r *Readable) respond(n int) {
	q := r.bytes
	q.revoke()
	t := q.targets[0]
	switch t.filled += n; {
	case r.state == closed:
		r.returnBuffers()
	case t.orphaned:
		q.salvage()
		r.serve(nil)
	case t.filled < t.minimum:
		r.pullIfNeeded()
	default:
		shift(&q.targets)
		if extra := t.filled % t.elementSize(); extra > 0 {
			t.filled -= extra
			q.push(viewOf(bytes.Clone(t.data()[t.filled:][:extra])))
		}
		r.serve(t)
	}
}

// returnBuffers ends the BYOB reads of a closed stream.
func (r *Readable) returnBuffers() {
	q := r.bytes
	q.revoke()
	for len(q.targets) > 0 {
		if t := shift(&q.targets); !t.orphaned && r.awaited() {
			shift(&r.reader.reads)(closed, r.api.expose(t.contents()))
		}
	}
}

// closeBytes is close, unless that would split an element of a pending read.
func (r *Readable) closeBytes() (failure goja.Value) {
	if q := r.bytes; q.total == 0 && len(q.targets) > 0 && q.targets[0].filled%q.targets[0].elementSize() != 0 {
		failure = r.api.NewTypeError("the stream ended in the middle of an element of the array being read into")
		r.fail(failure)
	}
	r.close()
	return failure
}

// end closes a stream of either kind whose source holds no reader's buffer.
func (r *Readable) end() {
	if r.bytes == nil {
		r.close()
	} else if r.closeBytes(); r.state == closed {
		r.returnBuffers()
	}
}
