package journal

// Bytes returns the size of one copy of the journal, snapshots included.
func (j *Journal) Bytes() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return bytesOf(j.files) + j.tail.Bytes
}
