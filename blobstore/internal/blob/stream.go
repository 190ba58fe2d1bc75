package blob

import (
	"context"
	"hash"
	"io"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/drive"
)

// source is a large blob on its way in.
type source struct {
	head   *buffer.Buffer // of a stripe at least, which the stream takes over
	filled int            // bytes of head that come before body
	body   io.Reader
	hashes []hash.Hash
}

// stream writes a large blob to a segment of its own.
//
// If a drive fails on the way, the blob is finished without it and then copied
// to a new segment, so that it has its full parity before it is acknowledged.
func (s *Store) stream(ctx context.Context, from source, need drive.Need) (placement, error) {
	p, failed, err := s.streamOnce(ctx, from, need)
	for err == nil && len(failed) > 0 {
		short := p
		need.Avoid = append(need.Avoid, failed...) // even if a probe has let them back
		p, failed, err = s.streamOnce(ctx, s.sourceOf(ctx, short.piece()), need)
		s.doneWriting(short.record.ID)
	}
	return p, err
}

// sourceOf reads bytes again from a segment that the caller keeps alive.
func (s *Store) sourceOf(ctx context.Context, p piece) source {
	return source{head: s.buffers.Get(maxPackedBytes), body: s.readPiece(ctx, p)}
}

// streamOnce also returns the drives whose shards it had to do without.
func (s *Store) streamOnce(ctx context.Context, from source, need drive.Need) (p placement, failed []drive.ID, err error) {
	var o *openSegment
	err = s.despiteFailures(func() (err error) {
		o, err = s.place(ctx, need)
		return err
	})
	if err != nil {
		from.head.Release()
		return p, nil, err
	}
	defer o.Close()

	stages := []func([]byte) error{func(stripe []byte) error {
		if err := s.memory.writes.Acquire(ctx, 1); err != nil {
			return err
		}
		defer s.memory.writes.Release(1)
		return o.Stream(stripe)
	}}
	for _, h := range from.hashes {
		stages = append(stages, func(stripe []byte) error {
			_, err := h.Write(stripe)
			return err
		})
	}
	p = placement{record: o.record, alone: true}
	if err = s.relay(ctx, from, o.StripeBytes(), stages); s.givenUp(ctx, o) {
		err = errSegmentClosed
	} else if err == nil {
		p.extent, failed, err = o.Finish()
	}
	if err != nil {
		s.doneWriting(o.ID)
	}
	return p, failed, err
}
