package backup

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"testing"
)

func TestABackupCopiesOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	before := objects{"empty": {}, "packed": noise(1, mib), "alone": noise(2, mib+1), "chunked": noise(3, packBytes+1)}
	for i := range 4200 { // more than a page of the feed, and than a stripe of the loader
		before[fmt.Sprint("small-", i)] = fmt.Append(nil, i)
	}
	s, v := newStore(t, before), newVault(t)
	first := s.backup(v)
	if again := s.backup(v); again.Written != 0 || again.Parent != first.ID {
		t.Errorf("with nothing changed, a backup was %+v", again)
	}

	after, changes := maps.Clone(before), objects{"packed": noise(4, 100_000), "new": noise(5, 10)}
	maps.Copy(after, changes)
	delete(after, "chunked")
	s.put(changes)
	s.remove("chunked")
	if last := s.backup(v); last.Written < 100_000 || last.Written > mib/2 {
		t.Errorf("100 kB of changes added %d bytes", last.Written)
	}
	restored(t, v, first.ID).want(before)

	pruned, err := Prune(t.Context(), v, PruneOptions{Keep: 1})
	if err != nil || len(pruned.Removed) != 2 || pruned.Freed < packBytes {
		t.Errorf("pruned %+v, %v", pruned, err)
	}
	restored(t, v, "").want(after)
}

func TestABackupKeepsWhatIsDeletedWhileItRuns(t *testing.T) {
	t.Parallel()
	content := objects{"a": noise(1, 2*mib), "b": noise(2, 2*mib), "c": noise(3, 2*mib), "d": noise(4, 500), "e": noise(5, 500)}
	s, v := newStore(t, content), newVault(t)
	s.Reopen() // so that no segment has a writer
	deleteAll := sync.OnceFunc(func() {
		s.remove(slices.Collect(maps.Keys(content))...)
		s.settle()
	})
	_, err := s.tryBackup(v, TakeOptions{Progress: func(int64, int64) { deleteAll() }})
	must(t, err)
	if left := s.settle(); len(left) > 0 {
		t.Errorf("the space did not come back: %q", left)
	}

	r := restored(t, v, "")
	r.want(content)
	r.remove(slices.Collect(maps.Keys(content))...)
	r.Reopen()
	if left := r.settle(); len(left) > 0 {
		t.Errorf("the restored store cannot free its space: %q", left)
	}
}

// Copies of one store give the same ids to different blobs.
func TestAStoreThatWasRolledBackDoesNotBuildOnItsLostFuture(t *testing.T) {
	t.Parallel()
	s, v, image := newStore(t, objects{"old": noise(1, 100)}), newVault(t), t.TempDir()
	first := s.backup(v)
	s.Close()
	must(t, os.CopyFS(image, os.DirFS(s.Dir)))
	s.Open()
	s.put(objects{"key": noise(2, 100)})
	s.backup(v)

	rolledBack := openStore(t, image)
	rolledBack.put(objects{"key": noise(3, 100)})
	if last := rolledBack.backup(v); last.Parent != first.ID {
		t.Errorf("built on %q, want %q", last.Parent, first.ID)
	}
	restored(t, v, "").want(objects{"old": noise(1, 100), "key": noise(3, 100)})
}

func TestARestoredStoreBuildsOnItsBackup(t *testing.T) {
	t.Parallel()
	s, v := newStore(t, objects{"old": noise(1, mib)}), newVault(t)
	first := s.backup(v)
	r := restored(t, v, "")
	r.put(objects{"new": noise(2, 100)})
	if next := r.backup(v); next.Parent != first.ID || next.Written > mib/8 {
		t.Errorf("its first backup was %+v", next)
	}
	restored(t, v, "").want(objects{"old": noise(1, mib), "new": noise(2, 100)})
}
