package blob

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/ledgestore/ledge/internal/buffer"
)

// relayDepth is the most stripes that one upload has in memory: one arriving,
// and two with the stages. Only the first is waited for when memory is short.
const relayDepth = 3

// baton is a stripe that several stages share.
type baton struct {
	buffer *buffer.Buffer
	data   []byte
	stages atomic.Int32 // that have yet to finish with it
}

// relay passes a body, stripe by stripe, to stages that each run on their own
// goroutine. Receiving, hashing and writing overlap, and the slowest sets the pace.
type relay struct {
	store  *Store
	inputs []chan *baton
	free   chan *buffer.Buffer
	spares int // buffers borrowed beside the first
	err    atomic.Pointer[error]
	wg     sync.WaitGroup
}

func (s *Store) relay(ctx context.Context, from source, stripeBytes int, stages []func([]byte) error) error {
	r := &relay{store: s, free: make(chan *buffer.Buffer, relayDepth)}
	for _, stage := range stages {
		input := make(chan *baton, relayDepth)
		r.inputs = append(r.inputs, input)
		r.wg.Go(func() { r.run(stage, input) })
	}
	r.fail(r.feed(ctx, from, stripeBytes))
	for _, input := range r.inputs {
		close(input)
	}
	r.wg.Wait()
	for r.spares > 0 {
		r.returnSpare()
	}
	(<-r.free).Release()
	if err := r.err.Load(); err != nil {
		return *err
	}
	return nil
}

func (r *relay) feed(ctx context.Context, from source, stripeBytes int) error {
	b, filled := from.head, from.filled
	var carry []byte // the head may reach a little past the first stripe
	if filled > stripeBytes {
		carry, filled = append(carry, b.B[stripeBytes:filled]...), stripeBytes
	}
	for {
		n, ended, err := fill(from.body, b.B[filled:stripeBytes])
		if err == nil {
			err = ctx.Err()
		}
		if filled += n; err != nil || filled == 0 || r.err.Load() != nil {
			r.free <- b
			return err
		}
		r.send(&baton{buffer: b, data: b.B[:filled]})
		if ended {
			return nil
		}
		b = r.next(stripeBytes)
		filled, carry = copy(b.B, carry), nil
	}
}

func (r *relay) send(b *baton) {
	b.stages.Store(int32(len(r.inputs)))
	for _, input := range r.inputs {
		input <- b
	}
}

func (r *relay) next(size int) *buffer.Buffer {
	if len(r.free) == 0 && r.spares < relayDepth-1 && r.store.memory.spares.TryAcquire(1) {
		r.spares++
		return r.store.buffers.Get(size)
	}
	b := <-r.free
	if len(r.free) > 0 { // the sender is the slow one, so others can use this
		r.returnSpare()
	}
	return b
}

func (r *relay) returnSpare() {
	(<-r.free).Release()
	r.store.memory.spares.Release(1)
	r.spares--
}

func (r *relay) run(stage func([]byte) error, input <-chan *baton) {
	for b := range input {
		if r.err.Load() == nil {
			r.fail(stage(b.data))
		}
		if b.stages.Add(-1) == 0 {
			r.free <- b.buffer
		}
	}
}

func (r *relay) fail(err error) {
	if err != nil {
		r.err.CompareAndSwap(nil, &err)
	}
}
