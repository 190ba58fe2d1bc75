package kvstore

import "context"

// Maintain does one round of the upkeep that otherwise runs by itself.
func (s *Store) Maintain(ctx context.Context) error { return s.engine.maintain(ctx) }

// Scrub checks every pair, and every copy of the journal, against checksums.
// It returns how much it mended. What it cannot mend is ErrCorrupt.
func (s *Store) Scrub(ctx context.Context) (mended int, err error) { return s.engine.scrub(ctx) }

// Snapshot trims the journal now, whether or not that is due. A shared store has none.
func (s *Store) Snapshot(ctx context.Context) error { return s.engine.trim(ctx) }

// Mirror returns once the whole journal, if there is one, is on enough of the usable drives.
func (s *Store) Mirror(context.Context) error { return s.engine.mirror() }

// Stats is the size of a store, and how hard it is being written.
type Stats struct {
	Pairs, Bytes int64 // that are live
	JournalBytes int64 // of one mirror
	Batches      int64 // ever journalled, each with one sync
	Waiting      int64 // commits that are in no batch yet
}

// Stats reads no pairs. It waits at most for the batch being written.
func (s *Store) Stats() Stats {
	waiting := len(s.queue)
	stats := s.engine.stats()
	stats.Waiting = int64(waiting)
	return stats
}
