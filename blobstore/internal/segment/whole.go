package segment

import "golang.org/x/sync/errgroup"

const (
	// Far from the drives, a chunk is this large, or round trips would set the pace.
	farChunkBytes = 4 << 20
	maxFarChunks  = 32 // held at once; further readers make do with ordinary ones
)

// readFar returns a large chunk, having taken a place among s.farChunks.
func (s *Store) readFar(l Layout, e Extent, offset, limit int64) (Chunk, error) {
	c := Chunk{buffer: s.buffers.Get(int(min(limit, farChunkBytes))), budget: s.farChunks}
	c.Data = c.buffer.B
	if err := s.ReadFull(l, e, offset, c.Data); err != nil {
		c.Release()
		return Chunk{}, err
	}
	return c, nil
}

// ReadFull fills p with the bytes of e from offset on. It asks all the shards
// at once, so that distant drives cost one round trip.
func (s *Store) ReadFull(l Layout, e Extent, offset int64, p []byte) error {
	var reads errgroup.Group
	for len(p) > 0 {
		span := e.locate(l.K, offset, min(int64(len(p)), maxChunkBytes))
		into := p[:span.length]
		reads.Go(func() error {
			chunk, err := s.readSpan(l, span)
			copy(into, chunk.Data)
			chunk.Release()
			return err
		})
		offset, p = offset+int64(len(into)), p[len(into):]
	}
	return reads.Wait()
}
