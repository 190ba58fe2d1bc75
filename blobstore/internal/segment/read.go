package segment

import (
	"github.com/ledgestore/ledge/internal/buffer"
)

// maxChunkBytes bounds one read, so that its buffer stays in the CPU's cache
// from the checksums to the socket.
const maxChunkBytes = 64 * PayloadBytes

// Chunk is verified bytes of a blob, in a borrowed buffer.
type Chunk struct {
	Data   []byte
	buffer *buffer.Buffer
}

// Release gives the buffer back, and empties the chunk.
func (c *Chunk) Release() {
	c.buffer.Release()
	*c = Chunk{}
}

// Read returns the bytes of e from offset on: at least one, and at most limit.
// It rebuilds any that are missing or damaged from the other shards.
func (s *Store) Read(l Layout, e Extent, offset, limit int64) (Chunk, error) {
	span := e.locate(l.K, offset, min(limit, maxChunkBytes))
	blocks := s.buffers.Get(span.rows() * BlockBytes)
	if !s.readIntact(l, span, blocks.B) {
		if err := s.reconstruct(l, span, blocks.B); err != nil {
			blocks.Release()
			return Chunk{}, err
		}
	}
	return Chunk{Data: gather(blocks.B, span), buffer: blocks}, nil
}

// readIntact is the healthy path: one read from one drive.
func (s *Store) readIntact(l Layout, span span, blocks []byte) bool {
	if s.online(l, span.shard) == nil {
		return false
	}
	f, err := s.open(l, span.shard)
	if err != nil {
		return false
	}
	err = f.ReadAt(blocks, span.row*BlockBytes)
	s.files.release(f)
	if err != nil {
		s.files.forget(l) // the descriptor may date from before the drive returned
		return false
	}
	seed := s.seed(l, span.shard)
	for i := range span.rows() {
		if !intact(blocks[i*BlockBytes:], seed, span.row+int64(i)) {
			return false
		}
	}
	return true
}

// reconstruct fills blocks with the span's rows, reading as few shards as it can.
func (s *Store) reconstruct(l Layout, span span, blocks []byte) error {
	w := s.newWindow(l, span.row, span.rows())
	defer w.release()
	w.shards[span.shard] = blocks
	// Offline drives come last: they may still read, but slowly.
	for _, online := range []bool{true, false} {
		for i := range l.Drives {
			shard := (span.shard + i) % len(l.Drives)
			if (s.online(l, shard) != nil) == online && !w.decodable() && !w.load(shard) && online {
				s.damaged(l.ID)
			}
		}
	}
	return w.rebuild(1 << span.shard)
}
