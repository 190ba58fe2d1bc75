package drive

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// A store that is being restored says so in every label from its formatting on,
// and opens for nothing else. The mark is cleared once all is durable, so one
// label without it is proof enough.

// ErrHalfRestored refuses a store whose restore did not finish.
var ErrHalfRestored = errors.New("a restore into these folders did not finish: run ledge restore again, or empty them")

// FinishRestore lets the store open as any other.
func (s *Set) FinishRestore() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.roster
	r.Restoring = false
	return s.publish(r)
}

// clearForRestore refuses folders that hold a store, and erases what an
// unfinished restore left in them.
func (s *Set) clearForRestore(paths []string) error {
	found := survey{set: s}
	defer found.release()
	if err := found.run(paths); err != nil || !found.roster.Ready {
		return err
	}
	if !found.roster.Restoring {
		return fmt.Errorf("%s already holds a store, which a restore never overwrites: name empty folders", found.source)
	}
	for _, f := range found.folders {
		if f.err == nil && f.label.Store == found.roster.Store {
			if err := s.erase(f.path, JournalDir, SegmentsDir); err != nil {
				return fmt.Errorf("erase the unfinished restore: %w", err)
			}
		}
	}
	return s.erase(s.dataDir)
}

// erase empties the subfolders of dir, and only then removes its label.
func (s *Set) erase(dir string, subfolders ...string) error {
	for _, sub := range subfolders {
		sub = filepath.Join(dir, sub)
		names, err := s.fs.List(sub)
		for _, name := range names {
			err = errors.Join(err, s.fs.Remove(filepath.Join(sub, name)))
		}
		if err := errors.Join(err, s.fs.SyncDir(sub)); err != nil {
			return err
		}
	}
	if err := s.fs.Remove(filepath.Join(dir, labelName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.fs.SyncDir(dir)
}
