package segment

// Recoverable reports whether all of e could be read, were the offline drives to
// come back sound.
func (s *Store) Recoverable(l Layout, e Extent) bool {
	for offset := int64(0); offset < e.Length; {
		span := e.locate(l.K, offset, min(e.Length-offset, maxChunkBytes))
		if !s.recoverable(l, span) {
			return false
		}
		offset += int64(span.length)
	}
	return true
}

func (s *Store) recoverable(l Layout, span span) bool {
	w := s.newWindow(l, span.row, span.rows())
	defer w.release()
	for i := 0; i < len(l.Drives) && !w.yields(span.shard); i++ {
		shard := (span.shard + i) % len(l.Drives)
		d := s.drives.Drive(l.Drives[shard])
		// Asked twice, since it may be this read that finds the drive gone.
		if d == nil || d.Online() && (w.load(shard) || d.Online()) {
			continue
		}
		for row := range w.good {
			w.good[row] |= 1 << shard
		}
	}
	return w.yields(span.shard)
}
