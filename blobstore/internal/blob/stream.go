package blob

import (
	"context"
	"fmt"
	"hash"
	"io"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/vfs"
)

// stream writes a large blob to a segment of its own. The blob is head, which
// stream takes over, and then the rest of body.
//
// If a drive fails on the way, the blob is finished without it and then copied
// to a new segment, so that it has its full parity before it is acknowledged.
func (s *Store) stream(ctx context.Context, head *buffer.Buffer, body io.Reader, hashes []hash.Hash) (placement, error) {
	p, whole, err := s.streamOnce(ctx, head, len(head.B), body, hashes)
	for tries := len(s.drives.Drives()); err == nil && !whole; tries-- {
		short := p
		if tries == 0 {
			err = fmt.Errorf("write segment %x: drives keep failing", short.record.ID)
		} else if head, err = s.borrow(ctx, maxPackedBytes); err == nil {
			again := &Reader{store: s, ctx: ctx, pieces: []piece{short.piece()}, left: short.extent.Length}
			p, whole, err = s.streamOnce(ctx, head, 0, again, nil)
			again.chunk.Release()
		}
		s.doneWriting(short.record.ID)
	}
	return p, err
}

func (s *Store) streamOnce(ctx context.Context, head *buffer.Buffer, filled int, body io.Reader, hashes []hash.Hash) (p placement, whole bool, err error) {
	o, err := s.begin(ctx, vfs.Direct)
	if err != nil {
		s.giveBack(head)
		return p, false, err
	}
	defer o.Close()

	stages := []func([]byte) error{o.Stream}
	for _, h := range hashes {
		stages = append(stages, func(stripe []byte) error {
			_, err := h.Write(stripe)
			return err
		})
	}
	p = placement{record: o.record, alone: true}
	if err = s.relay(ctx, head, filled, body, o.StripeBytes(), stages); err == nil {
		p.extent, whole, err = o.Finish()
	}
	if err != nil {
		s.doneWriting(o.ID)
	}
	return p, whole, err
}
