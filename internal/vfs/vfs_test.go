package vfs_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The simulation proves nothing unless it behaves as the real thing does.
func TestRealAndSimulatedFileSystemsAgree(t *testing.T) {
	for name, fsys := range map[string]vfs.FS{"os": vfs.OS{}, "sim": simfs.New()} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "a", "b")
			file := filepath.Join(dir, "file")
			must(t, vfs.MkdirAll(fsys, dir))
			must(t, vfs.WriteFile(fsys, file, []byte("old")))
			must(t, vfs.WriteFile(fsys, file, []byte("newer")))
			if data, err := vfs.ReadFile(fsys, file, 5); string(data) != "newer" || err != nil {
				t.Errorf("read %q, %v", data, err)
			}
			if _, err := vfs.ReadFile(fsys, file, 4); err == nil {
				t.Error("a file over the limit was read")
			}
			if names, err := fsys.List(dir); !slices.Equal(names, []string{"file"}) || err != nil {
				t.Errorf("listed %q, %v", names, err)
			}
			if _, err := fsys.Create(file, vfs.Cached); !errors.Is(err, fs.ErrExist) {
				t.Errorf("creating over a file: %v", err)
			}
			if _, err := fsys.Open(file+"x", vfs.Cached); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("opening a missing file: %v", err)
			}

			lock, err := fsys.Lock(dir)
			must(t, err)
			if _, err := fsys.Lock(dir); !errors.Is(err, vfs.ErrLocked) {
				t.Errorf("a second lock: %v", err)
			}
			must(t, lock.Close())

			f, err := fsys.Create(file+"2", vfs.Cached)
			must(t, err)
			defer f.Close()
			must(t, fsys.Remove(file+"2"))
			if err := f.Sync(); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("syncing a deleted file: %v", err)
			}
		})
	}
}

func TestPowerCutKeepsWhatWasSyncedAndLittleElse(t *testing.T) {
	outcomes := map[string]bool{}
	for seed := range uint64(200) {
		sim := simfs.New()
		must(t, vfs.MkdirAll(sim, "/v"))
		must(t, vfs.WriteFile(sim, "/v/safe", []byte("safe")))
		f, err := sim.Create("/v/loose", vfs.Cached)
		must(t, err)
		_, err = f.WriteAt([]byte("loose"), 0)
		must(t, err)
		sim.CutPower(seed)

		if data, err := vfs.ReadFile(sim, "/v/safe", 9); string(data) != "safe" {
			t.Fatalf("seed %d: a synced file reads %q, %v", seed, data, err)
		}
		switch data, err := vfs.ReadFile(sim, "/v/loose", 9); {
		case err != nil:
			outcomes["gone"] = true
		case string(data) == "loose":
			outcomes["whole"] = true
		default:
			outcomes["torn"] = true
		}
	}
	if len(outcomes) != 3 {
		t.Errorf("an unsynced file was only ever %v", outcomes)
	}
}
