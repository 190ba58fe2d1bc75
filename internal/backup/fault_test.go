package backup

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/ledgestore/ledge/internal/backup/place"
	"github.com/ledgestore/ledge/internal/backup/vault"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

// filling is a place with room for only so many more files.
type filling struct {
	place.Place
	room atomic.Int64
}

func (f *filling) Put(ctx context.Context, name string, data []byte) error {
	if f.room.Add(-1) < 0 {
		return syscall.ENOSPC
	}
	return f.Place.Put(ctx, name, data)
}

func TestABackupThatFailsAtAnyStepIsNotListed(t *testing.T) {
	t.Parallel()
	content := objects{"small": noise(1, 100), "large": noise(2, packBytes/2+1)}
	s, v := newStore(t, content), newVault(t)
	full := &filling{Place: v.Place}
	v.Place = full
	for room := int64(0); ; room++ {
		full.room.Store(room)
		_, err := s.tryBackup(v, TakeOptions{Full: true})
		if err == nil {
			break
		}
		if all, _ := List(t.Context(), v); len(all) > 0 || !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("with room for %d files: listed %v after %v", room, all, err)
		}
	}
	restored(t, v, "").want(content)
}

func TestDamageIsNamedAndNeverRestored(t *testing.T) {
	t.Parallel()
	content := objects{"key": noise(1, 100_000)}
	s, v, dir := newStore(t, content), newVault(t), t.TempDir()
	id := s.backup(v).ID
	name, path := largestChunk(t, v)
	flipByte(t, path)

	verdict, err := Verify(t.Context(), v, "", nil)
	if err != nil || !slices.Equal(verdict.Broken, []string{id}) || !slices.Equal(verdict.Damaged, []string{name}) {
		t.Errorf("verified %+v, %v", verdict, err)
	}
	if err := restoreInto(t.Context(), v, id, dir); !errors.Is(err, vault.ErrDamaged) || !strings.Contains(err.Error(), name) {
		t.Errorf("restored with %v", err)
	}
	_, err = drive.Open(drive.Config{FS: vfs.OS{}, DataDir: dir, Parity: drive.DefaultParity, Log: slog.New(slog.DiscardHandler)})
	if !errors.Is(err, drive.ErrHalfRestored) {
		t.Errorf("half a store opened with %v", err)
	}

	must(t, os.Remove(path))
	s.backup(v)
	if verdict, err := Verify(t.Context(), v, "", nil); err != nil || len(verdict.Sound) != 2 {
		t.Errorf("after another backup, verified %+v, %v", verdict, err)
	}
	must(t, restoreInto(t.Context(), v, id, dir))
	openStore(t, dir).want(content)
}

func TestABackupReadsThroughParityAndFailsBeyondIt(t *testing.T) {
	t.Parallel()
	content := objects{"key": noise(1, 2*mib)}
	s, v := newStore(t, content), newVault(t)
	shards := s.settle()
	s.Close()
	for _, n := range []string{"1", "2"} {
		must(t, os.RemoveAll(filepath.Join(s.Dir, "drives", n)))
	}
	s.Open()
	s.backup(v)
	restored(t, v, "").want(content)

	must(t, os.Truncate(shards[2], 0))
	if _, err := s.tryBackup(v, TakeOptions{Full: true}); err == nil || !strings.Contains(err.Error(), "ledge scrub") {
		t.Errorf("backed up a lost object with %v", err)
	}
}

func TestAPruneDeletesNothingThatMayBeNeeded(t *testing.T) {
	t.Parallel()
	s, v := newStore(t, objects{"key": noise(1, 100_000)}), newVault(t)
	prune := sync.OnceValue(func() error {
		_, err := Prune(t.Context(), v, PruneOptions{})
		return err
	})
	taken, err := s.tryBackup(v, TakeOptions{Progress: func(int64, int64) { _ = prune() }})
	if must(t, err); !errors.Is(prune(), vault.ErrLocked) {
		t.Errorf("beside a backup, pruned with %v", prune())
	}

	flipByte(t, filepath.Join(v.Place.String(), manifestFile(taken.ID)))
	if _, err := Prune(t.Context(), v, PruneOptions{}); !errors.Is(err, vault.ErrDamaged) {
		t.Errorf("with a damaged manifest, pruned with %v", err)
	}
	if pruned, err := Prune(t.Context(), v, PruneOptions{Remove: []string{taken.ID}}); err != nil || pruned.Freed != taken.Written {
		t.Errorf("gave up %d bytes, and pruned %+v, %v", taken.Written, pruned, err)
	}
}

func TestALostKeyFileIsNotReplaced(t *testing.T) {
	t.Parallel()
	s, v := newStore(t, nil), newVault(t)
	s.backup(v)
	must(t, v.Place.Delete(t.Context(), "ledge-backup.json"))
	if _, err := vault.OpenOrCreate(t.Context(), v.Place, "another"); err == nil || !strings.Contains(err.Error(), "put that back") {
		t.Errorf("opened with %v", err)
	}
}
