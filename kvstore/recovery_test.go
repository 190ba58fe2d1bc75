package kvstore

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func TestCommitSurvivesACrashAtAnyStep(t *testing.T) {
	f := newFixture(t)
	f.must(f.put("k", "old"))
	for step := range int64(8) {
		var calls atomic.Int64
		f.sim.SetHook(func(simfs.Op, string) error {
			if calls.Add(1) > step {
				return errors.New("no power")
			}
			return nil
		})
		err := f.put("k", "new")
		if err != nil && !errors.Is(err, ErrUnknown) {
			t.Errorf("step %d: a commit in doubt reports %v", step, err)
		}
		f.crash(uint64(step))
		f.must(f.open())
		if got := f.contents()["k"]; got != "new" && (err == nil || got != "old") {
			t.Errorf("crash at step %d, commit %v: read %q", step, err, got)
		}
		f.must(f.put("k", "old"))
	}
}

func TestRecoveryPiecesRecordsTogetherFromDamagedMirrors(t *testing.T) {
	f := newFixture(t)
	want := f.fill(9)
	f.crash(1)
	for mirror, path := range f.journalFiles(".log") {
		for record := range 9 {
			if record%3 != mirror {
				f.sim.FlipBit(path, int64(record)*4096+30)
			}
		}
	}
	f.must(f.open())
	f.want(want)

	// What was recovered from one copy each is now mirrored again.
	f.crash(2)
	for _, path := range f.journalFiles(".log")[:2] {
		f.sim.Destroy(driveOf(path))
	}
	f.must(f.open())
	f.want(want)
}

func TestAGapInTheJournalRefusesTheStart(t *testing.T) {
	f := newFixture(t)
	f.fill(5)
	f.crash(1)
	for _, path := range f.journalFiles(".log") {
		f.sim.FlipBit(path, 2*4096+30)
	}
	if err := f.open(); !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), "record 3") {
		t.Errorf("opened with %v", err)
	}
}

func TestAReturningDriveCannotBringAnOldTailBack(t *testing.T) {
	f := newFixture(t)
	f.must(f.put("k", "first"))
	lucky := driveOf(f.journalFiles(".log")[0])
	f.sim.SetHook(func(_ simfs.Op, path string) error {
		if driveOf(path) != lucky {
			return errors.New("no power")
		}
		return nil
	})
	if err := f.put("ghost", "never acknowledged"); !errors.Is(err, ErrUnknown) {
		t.Fatal(err)
	}
	f.crash(1)

	f.sim.Unplug(lucky)
	f.must(f.open())
	f.must(f.put("k", "second"))
	f.crash(2)
	f.sim.Plug(lucky)
	f.must(f.open())
	f.want(map[string]string{"k": "second"})
}

func TestAFailedSyncMovesTheJournalAndIsNotRetried(t *testing.T) {
	f := newFixture(t)
	want := f.fill(3)
	bad := f.journalFiles(".log")[0]
	var syncs atomic.Int64
	f.sim.SetHook(func(op simfs.Op, path string) error {
		if op == simfs.Sync && path == bad && syncs.Add(1) == 1 {
			return syscall.EIO
		}
		return nil
	})
	f.must(f.put("after", "the fault"))
	want["after"] = "the fault"
	f.crash(1)
	for _, path := range f.journalFiles(".log")[:2] {
		f.sim.Destroy(driveOf(path))
	}
	f.must(f.open())
	f.want(want)
	if syncs.Load() != 1 {
		t.Errorf("the failed file was synced %d times", syncs.Load())
	}
}

func TestTooFewDrivesLeaveTheStoreReadable(t *testing.T) {
	f := newFixture(t)
	want := f.fill(3)
	for _, path := range []string{"/d0", "/d1", "/d2"} {
		f.sim.Unplug(path)
	}
	f.drives.Probe()
	if err := f.put("k", "v"); !errors.Is(err, ErrReadOnly) || errors.Is(err, ErrUnknown) || !strings.Contains(err.Error(), "/d2") {
		t.Errorf("commit: %v", err)
	}
	f.want(want)
	f.sim.Plug("/d1")
	f.drives.Probe()
	f.must(f.put("k", "v"))
}

func (f *fixture) indexFile(pattern string) string {
	f.t.Helper()
	matches, _ := filepath.Glob(filepath.Join(f.index, pattern))
	if len(matches) == 0 {
		f.t.Fatalf("no %s in the index", pattern)
	}
	return matches[0]
}

// flipIn damages the file where it holds text, in place.
func (f *fixture) flipIn(path, text string) {
	f.t.Helper()
	data, err := os.ReadFile(path)
	f.must(err)
	at := bytes.Index(data, []byte(text))
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	f.must(err)
	_, err = file.WriteAt([]byte{data[at] ^ 1}, int64(at))
	f.must(errors.Join(err, file.Close()))
}

func TestOnlyASoundIndexIsReopened(t *testing.T) {
	f := newFixture(t)
	want := f.fill(50)
	for name, damage := range map[string]func(){
		"":                func() {},
		"missing":         func() { f.must(os.RemoveAll(f.index)) },
		"a flipped bit":   func() { f.flipIn(f.indexFile("*/*.sst"), want["k0007"]) },
		"a lost table":    func() { f.must(os.Remove(f.indexFile("*/*.sst"))) },
		"a cut manifest":  func() { f.must(os.Truncate(f.indexFile("*/MANIFEST"), 9)) },
		"a damaged seal":  func() { f.flipIn(f.indexFile("seal.json"), "count") },
		"a stray log too": func() { f.must(os.WriteFile(f.indexFile("badger-*")+"/00009.mem", []byte("x"), 0o600)) },
	} {
		f.close()
		before := f.indexFile("badger-*")
		damage()
		f.must(f.open())
		f.want(want)
		if kept := f.indexFile("badger-*") == before; kept != (name == "") {
			t.Errorf("damage %q: index kept = %t", name, kept)
		}
	}
}

func TestAnIndexDamagedInUseGivesErrorsAndIsReplaced(t *testing.T) {
	f := newFixture(t)
	want := f.fill(50)
	f.close()
	f.must(f.open())
	f.flipIn(f.indexFile("*/*.sst"), want["k0007"])
	if e, err := f.Get(t.Context(), "k0007"); !errors.Is(err, ErrCorrupt) {
		t.Errorf("read %q, %v", e.Value, err)
	}
	f.must(f.Maintain(t.Context()))
	f.want(want)
	f.must(f.put("k", "v"))
}

func TestAnIndexHarmedWhileOpenIsNeverSealed(t *testing.T) {
	f := newFixture(t)
	want := f.fill(50)
	for _, harm := range []func(){
		func() { f.must(os.RemoveAll(f.index)) },
		func() { f.flipIn(f.indexFile("*/*.sst"), "k0000") },
		func() {
			f.must(os.RemoveAll(f.index))
			f.must(f.Maintain(t.Context()))
		},
	} {
		f.close()
		f.must(f.open())
		f.must(f.put("k0001", want["k0001"]))
		harm()
		f.close()
		f.must(f.open())
		f.want(want)
	}
}
