package drive

import (
	"cmp"
	"fmt"
	"slices"
)

// Writable returns the drives that take new data, those with most room first.
// It fails with ErrReadOnly unless they can give a write its full parity, and
// are a majority, so that two halves of a store can never both move on.
func (s *Set) Writable() ([]*Drive, error) {
	usable, offline := s.usable(), s.offline()
	if !s.writableWithout(len(offline)) || len(usable) <= s.parity {
		return nil, fmt.Errorf("%w: %s", ErrReadOnly, s.describe(offline))
	}
	return byRoom(usable), nil
}

func byRoom(usable []*Drive) []*Drive {
	// Coarse, so that drives which fill evenly keep their order.
	const grain = 16 << 20
	free := make(map[*Drive]int64, len(usable))
	for _, d := range usable {
		free[d] = d.Space().Free / grain
	}
	slices.SortStableFunc(usable, func(a, b *Drive) int { return cmp.Compare(free[b], free[a]) })
	return usable
}

func (s *Set) writableWithout(out int) bool {
	total := len(s.Drives())
	return out <= s.parity && total-out > s.parity && 2*out < total
}

// WithRoom returns those of the Writable drives on which claim allows size more
// bytes, and fails unless they are more than Parity.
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
	if len(drives) <= s.parity {
		return nil, err
	}
	return drives, nil
}

// Roomy returns the usable drives on which claim allows size more bytes, those
// with most room first, however few they are.
func (s *Set) Roomy(size int64, claim Claim) []*Drive {
	return slices.DeleteFunc(byRoom(s.usable()), func(d *Drive) bool { return d.CheckRoom(size, claim) != nil })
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
		drives = slices.DeleteFunc(drives, func(d *Drive) bool { return slices.Contains(need.Avoid, d.ID) })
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
