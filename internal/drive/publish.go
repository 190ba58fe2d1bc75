package drive

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Keys returns the store keys, oldest first.
func (s *Set) Keys() []Key {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.roster.Keys)
}

// SaveKeys adds keys, or replaces bare ones by their wrapped form.
func (s *Set) SaveKeys(keys []Key) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.Writable(); err != nil {
		return err
	}
	return s.publish(s.roster.merged(roster{Keys: keys, Restoring: s.roster.Restoring}))
}

// publish writes r to every online drive and to DATA. Enough drives must take
// it for it to outlive the loss of any Parity of them, unless a cluster's
// records see to that.
func (s *Set) publish(r roster) error { return s.publishTo(s.Drives(), r) }

func (s *Set) publishOrWarn(r roster) {
	if err := s.publish(r); err != nil {
		s.log.Warn("could not bring the drives' labels up to date", "cause", err)
	}
}

func (s *Set) publishTo(drives []*Drive, r roster) error {
	s.roster = r
	online := slices.DeleteFunc(slices.Clone(drives), func(d *Drive) bool { return d.Remote() || !d.Online() })
	errs := Each(len(online), func(i int) error {
		d := online[i]
		return d.change(func() error { return furnish(s.fs, d.Path, d.ID, r) })
	})
	s.behind = errors.Is(errors.Join(errs...), ErrNoSpace)
	if failed := slices.DeleteFunc(errs, func(err error) bool { return err == nil }); !r.Clustered && len(online)-len(failed) <= s.parity {
		return fmt.Errorf("record the store's drives: %w", cmp.Or(errors.Join(failed...), ErrReadOnly))
	}
	r.Keys = nil
	return writeLabel(s.fs, s.dataDir, 0, r)
}
