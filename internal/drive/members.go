package drive

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

// ErrRefused wraps the reason why a drive cannot be added, replaced or retired.
var ErrRefused = errors.New("cannot change the drives")

func refusal(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrRefused, fmt.Errorf(format, args...))
}

// Add makes the empty folder at path a new drive.
func (s *Set) Add(path string) error {
	defer s.announce()
	s.mu.Lock()
	defer s.mu.Unlock()
	path = filepath.Clean(path)
	if d := s.at(path); d != nil {
		return refusal("%s is one of the drives already; if its disk is new, run heal --replace", path)
	}
	if _, err := s.Writable(); err != nil && s.cluster == nil { // a cluster may be short of this very drive
		return err
	}
	return s.adopt(path, nil)
}

// Replace puts the empty folder at path in place of an offline drive: the one
// that was at path, or else the first. What that drive held must then be
// rebuilt. If path is a working drive, there is nothing to do.
func (s *Set) Replace(path string) error {
	defer s.announce()
	s.mu.Lock()
	defer s.mu.Unlock()
	path = filepath.Clean(path)
	s.probe(true)
	old, offline := s.at(path), slices.DeleteFunc(s.Own(), (*Drive).Online)
	switch {
	case old != nil && old.Online():
		return nil
	case len(offline) == 0 && len(s.offline()) > 0:
		return refusal("none of this node's drives is offline, so %s replaces none; ask the node that has the drive", path)
	case len(offline) == 0:
		return refusal("no drive is offline, so %s replaces none; add it as a new drive", path)
	case len(offline) > s.parity && s.cluster == nil:
		return refusal("a replaced drive is given up for good, and too many are out for that: %s", s.describe(offline))
	case old == nil:
		old = offline[0]
	case errors.Is(old.identify(), ErrCorrupt):
		return s.relabel(old)
	}
	return s.adopt(path, old)
}

// relabel takes back a drive whose label alone is known to be damaged. Every
// block has its own checksum, so what else it holds can do no harm.
func (s *Set) relabel(d *Drive) error {
	lock, err := s.fs.Lock(d.Path)
	if err != nil {
		return refusal("%w", err)
	}
	d.hold(lock)
	d.revive(s.roster)
	return d.Fault()
}

// adopt labels the new drive before any other names it, so that a crash leaves
// no member that does not exist.
func (s *Set) adopt(path string, old *Drive) error {
	if err := s.checkAdoptable(path, without(s.Own(), old)); err != nil {
		return refusal("%w", err)
	}
	if old != nil {
		old.hold(nil)
	}
	d, err := s.prepare(path)
	if err != nil {
		return refusal("%w", err)
	}
	news := roster{Members: []member{{ID: d.ID, Path: s.recorded(path)}}}
	if old != nil {
		news.Members = append(news.Members, member{ID: old.ID, Stage: removed})
	}
	next := s.roster.merged(news)
	if err := d.label(next); err != nil {
		d.hold(nil)
		return refusal("%w", err)
	}
	s.log.Info("drive added", "drive", path)
	if s.cluster != nil {
		return s.enrol(d, next)
	}
	if err := s.reshape(append(without(s.Drives(), old), d), next); old == nil || !errors.Is(err, ErrReadOnly) {
		return err
	}
	return nil // every working drive knows, and the others that are out are still to be replaced
}

func (s *Set) checkAdoptable(path string, others []*Drive) error {
	if !filepath.IsAbs(path) {
		return fmt.Errorf("%s is not an absolute path", path)
	}
	if s.edge {
		return errors.New("an edge node has no drives")
	}
	if s.cluster != nil && s.cluster.Draining() {
		return errors.New("this node is leaving the cluster, and takes no new drive")
	}
	if len(others) >= MaxDrives {
		return fmt.Errorf("a machine has at most %d drives", MaxDrives)
	}
	paths := make([]string, len(others))
	for i, d := range others {
		paths[i] = d.Path
	}
	if err := s.checkApart(path, paths); err != nil {
		return err
	}
	found := (&survey{set: s}).inspect(path)
	found.unlock()
	switch {
	case errors.Is(found.err, errAbsent):
		return nil
	case found.err != nil:
		return fmt.Errorf("%s is not empty: %w", path, found.err)
	case found.label.Store != s.store || found.label.Drive == 0:
		return fmt.Errorf("%s is %w", path, errForeign)
	}
	if d := withID(s.Drives(), found.label.Drive); d != nil {
		return fmt.Errorf("%s is drive %s, which must be mounted at its own path or named with --drive", path, d)
	}
	// A drive that has left may come back as a new one, but not with old shards.
	if names, _ := s.fs.List(filepath.Join(path, SegmentsDir)); len(names) > 0 {
		return fmt.Errorf("%s holds shards from before it left the store; empty it first", path)
	}
	return nil
}

// reshape writes the labels first, so that a crash cannot leave data on a drive
// that the next start does not know of.
func (s *Set) reshape(drives []*Drive, r roster) error {
	err := s.publishTo(drives, r)
	s.drives.Store(&drives)
	s.changes.Add(1)
	return err
}

func (s *Set) at(path string) *Drive {
	for _, d := range s.Own() {
		if d.Path == path {
			return d
		}
	}
	return nil
}
