package segment

import (
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/drive"
)

// maxChunkBytes bounds one read, so that its buffer stays in the CPU's cache
// from the checksums to the socket.
const maxChunkBytes = 64 * PayloadBytes

// Chunk is verified bytes of a blob, in a borrowed buffer.
type Chunk struct {
	Data   []byte
	buffer *buffer.Buffer
	budget *semaphore.Weighted // that it has a place in, if any
}

// Release gives the buffer back, and empties the chunk.
func (c *Chunk) Release() {
	c.buffer.Release()
	if c.budget != nil {
		c.budget.Release(1)
	}
	*c = Chunk{}
}

// Read returns the bytes of e from offset on: at least one, and at most limit.
// It rebuilds any that are missing or damaged from the other shards.
func (s *Store) Read(l Layout, e Extent, offset, limit int64) (Chunk, error) {
	span := e.locate(l.K, offset, min(limit, maxChunkBytes))
	if int64(span.length) < limit && s.lag.far.Load() && s.farChunks.TryAcquire(1) {
		return s.readFar(l, e, offset, limit)
	}
	return s.readSpan(l, span)
}

func (s *Store) readSpan(l Layout, span span) (Chunk, error) {
	blocks := s.buffers.Get(span.rows() * BlockBytes)
	var err error
	switch {
	case s.readIntact(l, span, blocks.B):
	case s.hasRemote(l):
		blocks.Release()
		blocks, err = s.race(l, span)
	default:
		err = s.reconstruct(l, span, blocks.B)
	}
	if err != nil {
		blocks.Release()
		return Chunk{}, err
	}
	return Chunk{Data: gather(blocks.B, span), buffer: blocks}, nil
}

func (s *Store) hasRemote(l Layout) bool {
	return slices.ContainsFunc(l.Drives, func(id drive.ID) bool {
		d := s.drives.Drive(id)
		return d != nil && d.Remote()
	})
}

// readIntact is the healthy path: one read from one of this machine's drives.
func (s *Store) readIntact(l Layout, span span, blocks []byte) bool {
	if d := s.online(l, span.shard); d == nil || d.Remote() {
		return false
	}
	f, err := s.open(l, span.shard)
	if err != nil {
		return false
	}
	err = f.ReadAt(blocks, span.row*BlockBytes)
	s.files.release(f)
	if err != nil {
		s.Forget(l.ID) // the descriptor may date from before the drive returned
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
				s.Forget(l.ID) // another node may have repaired the file since it was opened
				s.damaged(l.ID)
			}
		}
	}
	return w.rebuild(1 << span.shard)
}
