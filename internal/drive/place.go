package drive

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Writable returns the drives that take new data, those with most room first.
// It fails with ErrReadOnly unless they can give a write its full parity, and
// are a quorum.
func (s *Set) Writable() ([]*Drive, error) {
	usable, offline := s.usable(), s.offline()
	if !s.quorate(len(offline)) || s.width(usable) <= s.parity {
		return nil, fmt.Errorf("%w: %s", ErrReadOnly, s.describe(offline))
	}
	return s.byRoom(usable), nil
}

func (s *Set) byRoom(usable []*Drive) []*Drive {
	if s.cluster != nil { // or every node would favour the same of several equals
		rand.Shuffle(len(usable), func(i, j int) { usable[i], usable[j] = usable[j], usable[i] })
	}
	// Coarse, so that drives which fill evenly keep their order.
	const grain = 16 << 20
	free := make(map[*Drive]int64, len(usable))
	for _, d := range usable {
		free[d] = d.Space().Free / grain
	}
	slices.SortStableFunc(usable, func(a, b *Drive) int { return cmp.Compare(free[b], free[a]) })
	return usable
}

// quorate reports whether the store may write with so many drives out. The rest
// must be a majority, so that two halves of a journal can never both move on.
// A cluster has no journal: its database decides.
func (s *Set) quorate(out int) bool {
	return s.cluster != nil || out <= s.parity && 2*out < len(s.Drives())
}

// WithRoom returns those of the Writable drives on which claim allows size more
// bytes, and fails unless they can take more than Parity shards.
func (s *Set) WithRoom(size int64, claim Claim) ([]*Drive, error) {
	drives, err := s.Writable()
	if err != nil {
		return nil, err
	}
	drives = slices.DeleteFunc(drives, func(d *Drive) bool {
		full := d.CheckRoom(size, claim)
		err = cmp.Or(err, full)
		return full != nil
	})
	if s.width(drives) <= s.parity {
		return nil, cmp.Or(err, ErrReadOnly)
	}
	return drives, nil
}

// Roomy returns the usable drives on which claim allows size more bytes, those
// with most room first, however few they are.
func (s *Set) Roomy(size int64, claim Claim) []*Drive {
	return slices.DeleteFunc(s.byRoom(s.usable()), func(d *Drive) bool { return d.CheckRoom(size, claim) != nil })
}

// Need is what a new segment asks of its drives.
type Need struct {
	Bytes int64 // of data, as far as that is known
	Claim Claim
	Avoid []ID
}

// Place chooses the drives for a new segment: as many as have room for their
// share of it, up to the widest geometry.
func (s *Set) Place(need Need) ([]*Drive, error) {
	for k, _ := s.Geometry(); ; {
		drives, err := s.WithRoom(need.Bytes/int64(max(k, 1)), need.Claim)
		if err != nil {
			return nil, err
		}
		drives = s.deal(slices.DeleteFunc(drives, func(d *Drive) bool { return slices.Contains(need.Avoid, d.ID) }))
		switch width := len(drives) - s.parity; {
		case width < 1:
			return nil, fmt.Errorf("%w: too many drives failed during the write", ErrReadOnly)
		case width >= k:
			return drives[:max(k, 1)+s.parity], nil
		default:
			k = width // so each share is larger
		}
	}
}
