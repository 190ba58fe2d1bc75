package drive

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func restoring(sim *simfs.FS, paths ...string) Config {
	cfg := config(sim, paths...)
	cfg.Restore = true
	return cfg
}

func TestARestoreNeverOverwritesAStore(t *testing.T) {
	sim, store := formatted(t, 3)
	wantRefusal(t, restoring(sim, "/new"), "/data already holds a store")
	elsewhere := restoring(sim, "/new", "/d1")
	elsewhere.DataDir = "/other"
	wantRefusal(t, elsewhere, "/d1 already holds a store")

	s := mustOpen(t, config(sim))
	defer s.Close()
	if s.Store() != store {
		t.Error("the store was replaced")
	}
}

func TestAnUnfinishedRestoreCanBeRepeatedWhereverThePowerFails(t *testing.T) {
	const leftover = "/d0/" + SegmentsDir + "/leftover"
	for step, cut := int64(0), true; cut; step++ {
		sim := simfs.New()
		s := mustOpen(t, restoring(sim, paths(2)...))
		if err := errors.Join(s.SaveKeys([]Key{{ID: 1}}), vfs.WriteFile(sim, leftover, []byte("shard")), s.Close()); err != nil {
			t.Fatal(err)
		}
		wantRefusal(t, config(sim), ErrHalfRestored.Error())

		var calls atomic.Int64
		sim.SetHook(func(simfs.Op, string) error {
			if calls.Add(1) > step {
				return errors.New("no power")
			}
			return nil
		})
		if s, err := Open(restoring(sim, paths(3)...)); err == nil {
			s.Close()
		}
		cut = calls.Load() > step
		sim.CutPower(uint64(step))
		sim.SetHook(nil)

		s = mustOpen(t, restoring(sim, paths(3)...))
		if err := errors.Join(s.FinishRestore(), s.Close()); err != nil {
			t.Fatal(err)
		}
		s = mustOpen(t, config(sim))
		if _, left := sim.Files("/")[leftover]; left || len(s.Keys()) > 0 || len(s.Drives()) != 3 {
			t.Errorf("step %d: %d drives and %d keys; an old shard is left: %t", step, len(s.Drives()), len(s.Keys()), left)
		}
		s.Close()
	}
}
