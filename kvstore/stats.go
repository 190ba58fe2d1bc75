package kvstore

// Stats is the size of a store, and how hard it is being written.
type Stats struct {
	Pairs, Bytes int64 // that are live
	JournalBytes int64 // of one mirror
	Batches      int64 // ever journalled, each with one sync
	Waiting      int64 // commits that are in no batch yet
}

// Stats reads no pairs. It waits at most for the batch being written.
func (s *Store) Stats() Stats {
	waiting, live := len(s.queue), s.currentDigest()
	return Stats{
		Pairs: int64(live.Count), Bytes: int64(live.Bytes), JournalBytes: s.journal.Bytes(),
		Batches: int64(s.journal.Position().Last), Waiting: int64(waiting),
	}
}
