package kvstore

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

// journalSize returns the bytes of all copies, and how many snapshots there are.
func (f *fixture) journalSize() (bytes int64, snapshots int) {
	names := map[string]bool{}
	for path, size := range f.sim.Files("/") {
		if bytes += size; strings.HasSuffix(path, ".snap") {
			names[filepath.Base(path)] = true
		}
	}
	return bytes, len(names)
}

func TestTheJournalIsTrimmedToTwoGenerations(t *testing.T) {
	f := newFixture(t)
	want := f.fill(10)
	for i := range 400 {
		want["hot"] = strings.Repeat(fmt.Sprint(i%10), 100<<10)
		f.must(errors.Join(f.put("hot", want["hot"]), f.Maintain(t.Context())))
	}
	if bytes, snapshots := f.journalSize(); snapshots != 2 || bytes > 3*10<<20 {
		t.Errorf("after 40 MiB of commits: %d MiB of journal, %d snapshots", bytes>>20, snapshots)
	}
	f.crash(1)
	f.must(f.open())
	f.want(want)
}

func TestRevisionsOutliveASnapshot(t *testing.T) {
	f := newFixture(t)
	f.fill(5)
	before, err := f.Get(t.Context(), "k0002")
	f.must(errors.Join(err, f.Snapshot(t.Context()), f.Snapshot(t.Context()), f.put("later", "")))
	f.crash(1)
	f.must(f.open())
	if after, err := f.Get(t.Context(), "k0002"); after.Revision != before.Revision {
		t.Errorf("revision %d became %d, %v", before.Revision, after.Revision, err)
	}
}

func TestTheOlderGenerationStandsInForALostSnapshot(t *testing.T) {
	f := newFixture(t)
	want := f.fill(5)
	for i := range 3 {
		want[fmt.Sprint(i)] = "v"
		f.must(errors.Join(f.Snapshot(t.Context()), f.put(fmt.Sprint(i), "v")))
	}
	f.crash(1)
	for _, path := range f.journalFiles(".snap") {
		f.sim.FlipBit(path, 40)
	}
	f.must(f.open())
	f.want(want)

	f.must(f.Maintain(t.Context()))
	if mended, err := f.Scrub(t.Context()); mended != 0 || err != nil {
		t.Errorf("after upkeep, a scrub mends %d, %v", mended, err)
	}
}

func TestASnapshotThatDoesNotReadBackTrimsNothing(t *testing.T) {
	f := newFixture(t)
	want := f.fill(5)
	f.sim.SetHook(func(op simfs.Op, path string) error {
		if op == simfs.Sync && strings.HasSuffix(path, ".snap") && driveOf(path) == "/d1" {
			f.sim.FlipBit(path, 40)
		}
		return nil
	})
	err := f.Snapshot(t.Context())
	if _, snapshots := f.journalSize(); !errors.Is(err, ErrCorrupt) || snapshots != 0 {
		t.Errorf("%d snapshots, %v", snapshots, err)
	}
	f.crash(1)
	f.must(f.open())
	f.want(want)
}

func TestSnapshotSurvivesACrashAtAnyStep(t *testing.T) {
	f := newFixture(t)
	want := f.fill(3)
	for step, finished := int64(0), false; !finished; step += 7 {
		var calls atomic.Int64
		f.sim.SetHook(func(simfs.Op, string) error {
			if calls.Add(1) > step {
				return errors.New("no power")
			}
			return nil
		})
		finished = f.Snapshot(t.Context()) == nil && calls.Load() <= step
		f.crash(uint64(step))
		f.must(f.open())
		f.want(want)
		want["step"] = fmt.Sprint(step)
		f.must(errors.Join(f.Snapshot(t.Context()), f.put("step", want["step"])))
	}
}

func TestScrubMendsRottenMirrorsAndAWrongIndex(t *testing.T) {
	f := newFixture(t)
	want := f.fill(50)
	f.close()
	f.must(f.open())
	logs := f.journalFiles(".log")
	f.sim.FlipBit(logs[0], 40)
	f.sim.FlipBit(logs[1], 4096+40)
	f.flipIn(f.indexFile("*/*.sst"), "k0000")
	if mended, err := f.Scrub(t.Context()); mended != 3 || err != nil {
		t.Errorf("mended %d, %v", mended, err)
	}
	f.want(want)
	f.crash(1)
	f.sim.Destroy(driveOf(logs[2]))
	f.must(f.open())
	f.want(want)
}

func TestScansDoNotGoOnPayingForDeletedKeys(t *testing.T) {
	f := newFixture(t)
	var fill, drop Txn
	for i := range 20_000 {
		fill.Put(fmt.Sprintf("gone/%05d", i), nil)
		drop.Delete(fmt.Sprintf("gone/%05d", i))
	}
	f.must(errors.Join(f.Commit(t.Context(), &fill), f.Commit(t.Context(), &drop)))

	// Commits and reads go on while the index is replaced.
	want := map[string]string{}
	old, err := f.Scan(t.Context(), "")
	f.must(err)
	var wg sync.WaitGroup
	var purged atomic.Bool
	wg.Go(func() {
		for i := 0; i < 10 || !purged.Load(); i++ {
			var txn Txn
			txn.Put(fmt.Sprint("k", i), []byte("v"))
			txn.Delete(fmt.Sprint("k", i-5))
			if err := f.Commit(t.Context(), &txn); err != nil {
				t.Error(err)
			}
			want[fmt.Sprint("k", i)] = "v"
			delete(want, fmt.Sprint("k", i-5))
		}
	})
	f.must(f.Maintain(t.Context()))
	purged.Store(true)
	wg.Wait()
	if old.Seek(""); old.Valid() || old.Err() != nil {
		t.Errorf("a cursor on the old index: valid %t, %v", old.Valid(), old.Err())
	}
	old.Close()

	f.must(f.Each(t.Context(), "gone/", func(e Entry) error { return fmt.Errorf("%s is back", e.Key) }))
	if _, skipped := f.local().live.Load().index.Waste(); skipped > 0 {
		t.Errorf("a scan stepped over %d dead entries", skipped)
	}
	f.want(want)
	if mended, err := f.Scrub(t.Context()); mended != 0 || err != nil {
		t.Errorf("a scrub mends %d, %v", mended, err)
	}
}

func TestDrivesFilledByAnotherProgramStillTakeDeletes(t *testing.T) {
	f := newFixture(t)
	want := f.fill(100)
	f.drives.LoadBallast()
	for _, d := range f.drives.Drives() {
		f.sim.SetCapacity(d.Path, 16<<20)
		filler, err := f.sim.Create(d.Path+"/filler", vfs.Cached)
		f.must(err)
		_, _ = filler.WriteAt(make([]byte, 16<<20), 0)
	}
	f.drives.Probe()
	if err := f.put("more", ""); !errors.Is(err, ErrNoSpace) || errors.Is(err, ErrUnknown) {
		t.Errorf("a put on full drives: %v", err)
	}
	var growing Txn
	growing.Delete("absent")
	growing.Grows()
	if err := f.Commit(t.Context(), &growing); !errors.Is(err, ErrNoSpace) {
		t.Errorf("a commit that grows, on full drives: %v", err)
	}
	for key := range want {
		var txn Txn
		txn.Delete(key)
		f.must(f.Commit(t.Context(), &txn))
	}
	for _, d := range f.drives.Drives() {
		f.sim.Destroy(d.Path + "/filler")
	}
	f.must(f.put("more", "v"))
	f.crash(1)
	f.must(f.open())
	f.want(map[string]string{"more": "v"})
}
