package drive

import (
	"errors"
	"path/filepath"
)

// Retire stops giving this machine's drive at path new data. It stays a member,
// and is read, until its data is elsewhere and Dismiss is called.
func (s *Set) Retire(path string) error {
	defer s.announce()
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.at(filepath.Clean(path))
	switch {
	case d == nil && s.cluster != nil:
		return refusal("%s is not one of this node's drives; ask the node that has it", path)
	case d == nil:
		return refusal("%s is not one of the drives", path)
	case s.cluster != nil:
		return s.retireWhere(func(e entry) bool { return e.ID == d.ID })
	}
	usable, err := s.Writable()
	if err != nil {
		return err
	}
	if err := s.checkEnough(len(without(usable, d))); err != nil {
		return err
	}
	d.retiring.Store(true)
	return s.reshape(s.Drives(), s.roster.merged(roster{Members: []member{{ID: d.ID, Stage: retiring}}}))
}

// RetireNode retires every drive of one of the cluster's nodes, dead or alive.
func (s *Set) RetireNode(node string) error {
	defer s.announce()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.retireWhere(func(e entry) bool { return e.Node == node })
}

// retireWhere judges what would be left inside the change, so that two nodes
// cannot each count on the other.
func (s *Set) retireWhere(leaves func(entry) bool) error {
	return s.amend(func(next *Register) error {
		retired, left := 0, 0
		for i, e := range next.Drives {
			d := withID(s.Drives(), e.ID)
			switch {
			case e.Stage != active:
			case leaves(e):
				next.Drives[i].Stage = retiring
				retired++
			case d != nil && d.Online():
				left++
			}
		}
		if retired == 0 {
			return nil
		}
		return s.checkEnough(left)
	})
}

func (s *Set) checkEnough(left int) error {
	if left <= s.parity {
		return refusal("parity %d needs %d working drives, and %d would be left; add a drive first", s.parity, s.parity+1, left)
	}
	return nil
}

// Dismiss ends the membership of a retiring drive that holds nothing needed.
func (s *Set) Dismiss(d *Drive) error {
	defer s.announce()
	s.mu.Lock()
	defer s.mu.Unlock()
	if withID(s.Drives(), d.ID) == nil {
		return nil
	}
	if s.cluster != nil { // its own node lets it go on seeing the record
		return s.amend(func(next *Register) error {
			next.note(entry{ID: d.ID, Stage: removed})
			return nil
		})
	}
	if err := s.reshape(without(s.Drives(), d), s.roster.merged(roster{Members: []member{{ID: d.ID, Stage: removed}}})); err != nil {
		return err
	}
	s.letGo(d)
	return nil
}

// letGo empties and unlocks a drive that the roster says has left.
func (s *Set) letGo(d *Drive) {
	if d.Online() {
		last := s.roster
		last.Keys = nil
		if err := d.vacate(last); err != nil {
			s.log.Warn("the retired drive could not be emptied", "drive", d.Path, "cause", err)
		}
	}
	d.hold(nil)
	s.log.Info("drive has retired, and can be removed", "drive", d.Path)
}

// vacate removes what the store kept on d, but for a label that says it has left.
func (d *Drive) vacate(r roster) error {
	err := errors.Join(d.label(r), d.Remove(ballastName))
	for _, dir := range []string{JournalDir, SegmentsDir} {
		names, listErr := d.List(dir)
		for i := 0; i < len(names) && err == nil; i++ {
			err = d.Remove(filepath.Join(dir, names[i]))
		}
		err = errors.Join(err, listErr)
	}
	return err
}
