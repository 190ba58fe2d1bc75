package backup

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/ledgestore/ledge/blobstore"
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

func TestSalvageRestoresWhatIsSoundAndNamesTheRest(t *testing.T) {
	t.Parallel()
	sound, lost := objects{"sound": noise(1, 100)}, objects{"small": noise(2, 50_000), "tiny": noise(3, 1), "streamed": noise(4, mib+1)}
	s, v, dir := newStore(t, sound), newVault(t), t.TempDir()
	s.backup(v)
	s.put(lost)
	s.backup(v)
	_, path := largestChunk(t, v)
	flipByte(t, path)
	if err := restoreInto(t.Context(), v, "", dir); !errors.Is(err, ErrSalvageable) {
		t.Errorf("restored with %v", err)
	}
	got, err := Restore(t.Context(), v, RestoreOptions{Salvage: true, DataDir: dir, Parity: 2, Log: slog.New(slog.DiscardHandler)})
	if err != nil || got.LostBlobs != 3 || got.LostBytes != 50_002+mib {
		t.Fatalf("salvaged %+v, %v", got, err)
	}

	r := openStore(t, dir)
	r.settle()
	for key := range lost {
		body, err := r.Blobs.Open(t.Context(), r.bucket, key, nil)
		must(t, err)
		read, err := io.ReadAll(body)
		if body.Close(); len(read) > 0 || err == nil {
			t.Errorf("%s: read %d bytes, %v", key, len(read), err)
		}
	}
	if report, err := r.Blobs.Scrub(t.Context(), blobstore.ScrubOptions{}); err != nil || report.LostCount != len(lost) {
		t.Errorf("scrubbed %+v, %v", report, err)
	}
	if _, err := r.tryBackup(v, TakeOptions{}); err == nil {
		t.Error("a backup built on the damage")
	}
	r.remove(slices.Collect(maps.Keys(lost))...)
	r.settle()
	if report, err := r.Blobs.Scrub(t.Context(), blobstore.ScrubOptions{}); err != nil || report.LostCount+report.Degraded+report.Unknown > 0 {
		t.Errorf("after the deletes, scrubbed %+v, %v", report, err)
	}
	r.want(sound)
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

func TestAPruneSparesABackupThatIsBeingRead(t *testing.T) {
	t.Parallel()
	s, v := newStore(t, objects{"a": noise(1, packBytes/2+1), "b": noise(2, 100)}), newVault(t)
	id := s.backup(v).ID
	readers := map[string]func(*vault.Vault, Progress) error{
		"verify": func(v *vault.Vault, progress Progress) error {
			_, err := Verify(t.Context(), v, "", progress)
			return err
		},
		"restore": func(v *vault.Vault, progress Progress) error {
			_, err := Restore(t.Context(), v, RestoreOptions{DataDir: t.TempDir(), Log: slog.New(slog.DiscardHandler), Progress: progress})
			return err
		},
	}
	beside := func(read func(*vault.Vault, Progress) error, reading, pruning *vault.Vault) (readErr, pruneErr error) {
		prune := sync.OnceValue(func() error {
			_, err := Prune(t.Context(), pruning, PruneOptions{Remove: []string{id}})
			return err
		})
		return read(reading, func(int64, int64) { _ = prune() }), prune()
	}
	for name, read := range readers {
		if readErr, pruneErr := beside(read, v, v); readErr != nil || !errors.Is(pruneErr, vault.ErrLocked) || !strings.Contains(pruneErr.Error(), name) {
			t.Errorf("%s got %v, and the prune %v", name, readErr, pruneErr)
		}

		// One that cannot write goes ahead, and takes no prune for damage.
		pruning, reading := *v, *v
		pruning.Place = place.Folder(t.TempDir())
		reading.Place = &filling{Place: pruning.Place}
		must(t, os.CopyFS(pruning.Place.String(), os.DirFS(v.Place.String())))
		if readErr, pruneErr := beside(read, &reading, &pruning); pruneErr != nil || readErr == nil || !strings.Contains(readErr.Error(), "was pruned") {
			t.Errorf("without a lock, %s got %v, and the prune %v", name, readErr, pruneErr)
		}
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
