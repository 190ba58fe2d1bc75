package drive

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func paths(n int) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = fmt.Sprintf("/d%d", i)
	}
	return all
}

func config(sim *simfs.FS, paths ...string) Config {
	return Config{FS: sim, DataDir: "/data", Paths: paths, Parity: DefaultParity, Log: slog.New(slog.DiscardHandler), Manual: true}
}

func mustOpen(t *testing.T, cfg Config) *Set {
	t.Helper()
	s, err := Open(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// formatted returns a file system that holds a closed store of n drives.
func formatted(t *testing.T, n int) (sim *simfs.FS, store string) {
	t.Helper()
	sim = simfs.New()
	s := mustOpen(t, config(sim, paths(n)...))
	defer s.Close()
	return sim, s.Store()
}

func wantRefusal(t *testing.T, cfg Config, words ...string) {
	t.Helper()
	s, err := Open(cfg)
	if err == nil {
		s.Close()
		t.Fatalf("opened; want a refusal with %q", words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the refusal %q lacks %q", err, word)
		}
	}
}

func TestGeometryFollowsTheNumberOfDrives(t *testing.T) {
	for n, want := range map[int][2]int{0: {4, 2}, 1: {1, 0}, 2: {1, 1}, 4: {3, 1}, 5: {3, 2}, 10: {8, 2}, 16: {8, 2}} {
		s := mustOpen(t, config(simfs.New(), paths(n)...))
		placed, err := s.Place(Need{})
		if k, m := s.Geometry(); [2]int{k, m} != want || len(placed) != k+m || err != nil {
			t.Errorf("%d drives: %d+%d on %d drives, %v; want %v", n, k, m, len(placed), err, want)
		}
		if s.SharedDisk() != (n == 0) {
			t.Errorf("%d drives: SharedDisk = %t", n, s.SharedDisk())
		}
		s.Close()
	}
}

func TestDrivesAreFoundAgain(t *testing.T) {
	reversed := paths(6)
	slices.Reverse(reversed)
	for name, c := range map[string]struct {
		given    []string
		loseData bool
	}{
		"from DATA alone":          {},
		"in another order":         {given: reversed},
		"without DATA":             {given: paths(6), loseData: true},
		"from one drive's roster":  {given: []string{"/d3"}, loseData: true},
		"beside an unknown folder": {given: []string{"/new"}},
	} {
		sim, store := formatted(t, 6)
		if c.loseData {
			sim.Destroy("/data")
		}
		s := mustOpen(t, config(sim, c.given...))
		if s.Store() != store || len(s.Drives()) != 6 || len(s.offline()) != 0 || len(sim.Files("/new")) != 0 {
			t.Errorf("%s: store %s with %d drives, %d offline", name, s.Store(), len(s.Drives()), len(s.offline()))
		}
		s.Close()
	}
}

func TestAnEmptyFolderIsNeverFormattedAtStart(t *testing.T) {
	sim, _ := formatted(t, 6)
	for _, path := range paths(2) {
		sim.Destroy(path)
		_ = sim.Mkdir(path)
	}
	s := mustOpen(t, config(sim, paths(6)...))
	if k, m := s.Geometry(); k != 2 || m != 2 || len(sim.Files("/d0")) != 0 {
		t.Errorf("geometry %d+%d, and /d0 holds %v", k, m, sim.Files("/d0"))
	}
	s.Close()
	sim.Destroy("/d2")
	wantRefusal(t, config(sim, paths(6)...), "3 of 6", "/d0", "/d1", "/d2")
}

func TestRefusals(t *testing.T) {
	sim, _ := formatted(t, 3)
	other := config(sim, "/e0")
	other.DataDir = "/other"
	mustOpen(t, other).Close()

	wantRefusal(t, config(sim, "/e0"), "/e0", "not a drive of this store")
	wantRefusal(t, config(sim, "/d0", "/d0/"), "twice")
	wantRefusal(t, config(sim, "/d0", "/d0/x"), "inside")
	wantRefusal(t, config(sim, "/data"), "overlaps")
	wrongParity := config(sim)
	wrongParity.Parity = 2
	wantRefusal(t, wrongParity, "parity 1")
	wrongParity.FS, wrongParity.Paths = simfs.New(), paths(2)
	wantRefusal(t, wrongParity, "from 0 to 1")

	s := mustOpen(t, config(sim))
	wantRefusal(t, config(sim), "in use")
	other.DataDir, other.Paths = "/third", paths(3)
	wantRefusal(t, other, "in use")
	if err := s.Drives()[1].WriteRecord(labelName, label{Format: Format + 1}); err != nil {
		t.Fatal(err)
	}
	s.Close()
	wantRefusal(t, config(sim), "/d1", "upgrade ledge")
}

func TestFormattingSurvivesACrashAtAnyStep(t *testing.T) {
	for step := int64(0); ; step++ {
		sim := simfs.New()
		var calls atomic.Int64
		sim.SetHook(func(simfs.Op, string) error {
			if calls.Add(1) > step {
				return errors.New("no power")
			}
			return nil
		})
		if s, err := Open(config(sim, paths(5)...)); err == nil {
			s.Close()
		}
		sim.CutPower(uint64(step))
		sim.SetHook(nil)
		s := mustOpen(t, config(sim, paths(5)...))
		if len(s.Drives()) != 5 || len(s.offline()) != 0 {
			t.Fatalf("after a crash at step %d: %s", step, s.describe(s.offline()))
		}
		s.Close()
		if calls.Load() <= step {
			return
		}
	}
}

func TestWritingNeedsFullParityAndAMajority(t *testing.T) {
	for _, c := range []struct {
		drives, lost int
		writable     bool
	}{{2, 1, false}, {3, 1, true}, {4, 1, true}, {5, 2, true}, {6, 2, true}, {6, 3, false}, {16, 3, false}} {
		sim := simfs.New()
		s := mustOpen(t, config(sim, paths(c.drives)...))
		for _, path := range paths(c.lost) {
			sim.Unplug(path)
		}
		s.Probe()
		if _, err := s.Writable(); (err == nil) != c.writable || err != nil && !strings.Contains(err.Error(), "/d0") {
			t.Errorf("%+v: %v", c, err)
		}
		for _, path := range paths(c.lost) {
			sim.Plug(path)
		}
		s.Probe()
		if _, err := s.Writable(); err != nil {
			t.Errorf("%+v, with the drives back: %v", c, err)
		}
		s.Close()
	}
}

func TestOnlyAFaultOfTheDriveTakesItOffline(t *testing.T) {
	for cause, offline := range map[syscall.Errno]bool{syscall.EIO: true, syscall.EROFS: true, syscall.ENOSPC: false, syscall.EMFILE: false} {
		sim := simfs.New()
		s := mustOpen(t, config(sim, paths(3)...))
		sim.SetHook(func(simfs.Op, string) error { return cause })
		d := s.Drives()[0]
		_, err := d.Create("file", vfs.Cached)
		if !errors.Is(err, cause) || d.Online() == offline || errors.Is(err, ErrNoSpace) != (cause == syscall.ENOSPC) {
			t.Errorf("%v: online %t, error %v", cause, d.Online(), err)
		}
		s.Close()
	}
}

// On a virtual clock, since a busy machine can make any drive outlast the patience.
func TestAHangingDriveIsLeftBehind(t *testing.T) { synctest.Test(t, leaveAHangingDrive) }

func leaveAHangingDrive(t *testing.T) {
	sim := simfs.New()
	cfg := config(sim, paths(3)...)
	cfg.Patience = 20 * time.Millisecond
	s := mustOpen(t, cfg)
	defer s.Close()
	release := make(chan struct{})
	sim.SetHook(func(_ simfs.Op, path string) error {
		if strings.HasPrefix(path, "/d0") {
			<-release
		}
		return nil
	})
	d := s.Drives()[0]
	if err := d.SyncDir(JournalDir); !errors.Is(err, errHung) || d.Online() {
		t.Fatalf("online %t, error %v", d.Online(), err)
	}
	close(release)
	for !d.Online() {
		s.Probe()
	}
}

func TestADriveThatKeepsFailingIsKeptOutLonger(t *testing.T) {
	s := mustOpen(t, config(simfs.New(), paths(3)...))
	defer s.Close()
	d := s.Drives()[0]
	for _, want := range []int{1, 2, 4, 8} {
		d.fail(syscall.EIO)
		probes := 0
		for ; !d.Online(); probes++ {
			s.Probe()
		}
		if probes != want {
			t.Errorf("back after %d probes, want %d", probes, want)
		}
	}
}

func TestASlowDriveIsWaitedForIfWritingNeedsIt(t *testing.T) {
	for drives, spare := range map[int]bool{2: false, 3: true} {
		s := mustOpen(t, config(simfs.New(), paths(drives)...))
		s.Drives()[0].stalled.Add(1)
		if s.canSpareLaggards() != spare {
			t.Errorf("one of %d drives: can be spared = %t", drives, !spare)
		}
		s.Close()
	}
}

func TestANewDriveIsNotUsedBeforeTheOthersNameIt(t *testing.T) {
	sim, _ := formatted(t, 1)
	s := mustOpen(t, config(sim))
	defer s.Close()
	var inUse atomic.Int32
	sim.SetHook(func(op simfs.Op, path string) error {
		if op == simfs.Rename && strings.HasPrefix(path, "/d0/") {
			inUse.Store(int32(len(s.Drives())))
		}
		return nil
	})
	if err := s.Add("/new"); err != nil || inUse.Load() != 1 || len(s.Drives()) != 2 {
		t.Errorf("%d drives were in use as the label was written, and %d after: %v", inUse.Load(), len(s.Drives()), err)
	}
}

func TestFullDrivesLearnOfANewOneOnceTheyHaveRoom(t *testing.T) {
	sim := simfs.New()
	s := mustOpen(t, config(sim, paths(3)...))
	sim.SetHook(func(op simfs.Op, path string) error {
		if op == simfs.Write && !strings.HasPrefix(path, "/new") {
			return syscall.ENOSPC
		}
		return nil
	})
	if err := s.Add("/new"); !errors.Is(err, ErrNoSpace) {
		t.Errorf("adding: %v", err)
	}
	sim.SetHook(nil)
	s.Probe()
	s.Close()
	s = mustOpen(t, config(sim))
	defer s.Close()
	if len(s.Drives()) != 4 {
		t.Errorf("%d drives", len(s.Drives()))
	}
}
