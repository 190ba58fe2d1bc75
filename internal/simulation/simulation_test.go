package simulation

import (
	"flag"
	"log/slog"
	"math/rand/v2"
	"path"
	"strings"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

var (
	firstSeed   = flag.Uint64("seed", 1, "the first seed; each run takes the next")
	wantCrashes = flag.Int("crashes", 300, "start runs until there have been so many crashes")
	showSteps   = flag.Bool("steps", false, "print every step, and the store's log")
)

func newNoise() []byte {
	noise := make([]byte, noiseBytes)
	rand.NewChaCha8([32]byte{}).Read(noise)
	return noise
}

// simulate does one run, and returns the first promise that the store broke.
func simulate(t *testing.T, m *machine, noise []byte) (w *world, err error) {
	cryptotest.SetGlobalRandom(t, m.seed) // for the ids of the store and its drives
	log := slog.New(slog.DiscardHandler)
	if *showSteps {
		log = slog.New(slog.NewTextHandler(t.Output(), nil))
	}
	synctest.Test(t, func(t *testing.T) {
		w = newWorld(t.Context(), m, noise, log)
		log.Info("BEGIN", "seed", m.seed, "drives", len(w.fresh), "parity", w.parity)
		err = w.run()
	})
	return w, err
}

func TestCrashesLoseNothing(t *testing.T) {
	noise, start := newNoise(), time.Now()
	seed, crashes, writes := *firstSeed, 0, 0
	for ; crashes < *wantCrashes; seed++ {
		w, err := simulate(t, newMachine(seed, nil), noise)
		if err != nil {
			t.Errorf("seed %d: %v\nreplay it with: make soak SEED=%[1]d CRASHES=1 ARGS=-steps", seed, err)
		}
		crashes, writes = crashes+max(1, w.crashes), writes+w.writes
	}
	t.Logf("seeds %d to %d: %d crashes and %d acknowledged writes in %v", *firstSeed, seed-1, crashes, writes, time.Since(start).Round(time.Second))
}

func TestASeedReplaysEveryCall(t *testing.T) {
	noise := newNoise()
	for seed := *firstSeed; seed < *firstSeed+3; seed++ {
		first, second := newMachine(seed, nil), newMachine(seed, nil)
		for _, m := range []*machine{first, second} {
			if _, err := simulate(t, m, noise); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		if first.trace != second.trace {
			t.Errorf("seed %d made different calls on its second run", seed)
		}
	}
}

func TestAMissingSyncIsCaught(t *testing.T) {
	const maxRuns = 20
	noise := newNoise()
	for _, c := range []struct {
		name string
		op   simfs.Op
		on   func(file string) bool
	}{
		{"shard", simfs.Sync, func(file string) bool { return path.Base(path.Dir(file)) == drive.SegmentsDir }},
		{"journal", simfs.Sync, func(file string) bool { return strings.HasSuffix(file, ".log") }},
		{"segments folder", simfs.SyncDir, func(dir string) bool { return path.Base(dir) == drive.SegmentsDir }},
		{"journal folder", simfs.SyncDir, func(dir string) bool { return path.Base(dir) == drive.JournalDir }},
	} {
		t.Run(c.name, func(t *testing.T) {
			skip := func(op simfs.Op, file string) bool { return op == c.op && c.on(file) }
			for seed := uint64(1); seed <= maxRuns; seed++ {
				if _, err := simulate(t, newMachine(seed, skip), noise); err != nil {
					t.Logf("seed %d: %v", seed, err)
					if _, err := simulate(t, newMachine(seed, nil), noise); err != nil {
						t.Fatalf("it fails with the sync too: %v", err)
					}
					return
				}
			}
			t.Errorf("%d runs passed without the sync", maxRuns)
		})
	}
}
