package segment

import "golang.org/x/sync/errgroup"

// ReadFull fills p with the bytes of e from offset on. It asks all the shards
// at once, so that distant drives cost one round trip.
func (s *Store) ReadFull(l Layout, e Extent, offset int64, p []byte) error {
	var reads errgroup.Group
	for len(p) > 0 {
		n := e.locate(l.K, offset, min(int64(len(p)), maxChunkBytes)).length
		at, into := offset, p[:n]
		reads.Go(func() error {
			chunk, err := s.Read(l, e, at, int64(len(into)))
			copy(into, chunk.Data)
			chunk.Release()
			return err
		})
		offset, p = offset+int64(n), p[n:]
	}
	return reads.Wait()
}
