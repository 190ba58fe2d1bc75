package blob

import "context"

// Fate says whether a blob can be read. The greater is the worse.
type Fate int

// The fates.
const (
	Readable    Fate = iota
	Unavailable      // until drives that are offline return
	Lost
)

// Fates holds the blobs that cannot be read.
type Fates map[ID]Fate

// Count returns how many blobs have a fate.
func (f Fates) Count(fate Fate) (n int) {
	for _, other := range f {
		if other == fate {
			n++
		}
	}
	return n
}

// Worst returns a blob's fate, or the worst among those that it is joined from.
func (s *Store) Worst(ctx context.Context, id ID, fates Fates) (Fate, error) {
	worst := fates[id]
	blob, err := s.current(ctx, id)
	if blob == nil {
		return worst, err
	}
	for _, part := range blob.parts {
		worst = max(worst, fates[part.Blob])
	}
	return worst, nil
}

// unreadable returns the blobs of a segment that cannot be read.
func (s *Store) unreadable(ctx context.Context, id uint64) (Fates, error) {
	r, members, err := s.pinMembers(ctx, id)
	if err != nil {
		return nil, err
	}
	defer s.readers.done(id)
	fates := Fates{}
	for _, member := range members {
		blob, err := s.current(ctx, member)
		if err != nil {
			return nil, err
		}
		if blob != nil && blob.segment == id && !s.readable(ctx, placement{record: r, extent: blob.extent}.piece()) {
			fates[member] = s.judge(r, blob.location)
		}
	}
	return fates, nil
}

// judge returns the fate of a blob that could not be read.
func (s *Store) judge(r *segmentRecord, at location) Fate {
	if at.extent.Valid(r.K) && s.shards.Recoverable(r.Layout, at.extent) {
		return Unavailable
	}
	return Lost
}
