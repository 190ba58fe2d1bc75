package blobstore

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

func (f *fixture) scrub(heal bool) ScrubReport {
	f.t.Helper()
	report, err := f.Scrub(f.t.Context(), ScrubOptions{Heal: heal})
	f.must(err)
	return report
}

func (f *fixture) wantCanLose(drives int) {
	f.t.Helper()
	if h, err := f.Health(f.t.Context()); h.CanLose != drives || err != nil {
		f.t.Errorf("can lose %d drives, want %d (%v)", h.CanLose, drives, err)
	}
}

// wantWithout checks that everything reads after a crash that takes some drives.
func (f *fixture) wantWithout(objects map[string][]byte, drives ...string) {
	f.t.Helper()
	f.crash(1)
	for _, path := range drives {
		f.sim.Destroy(path)
	}
	f.open()
	f.want(objects)
}

func (f *fixture) rot(dirs ...string) {
	for _, dir := range dirs {
		f.sim.Rot(dir+"/segments", 1, 1)
	}
}

func TestHealFillsReplacedDrives(t *testing.T) {
	f := newFixture(t, 6)
	objects := f.assortment()
	f.wantWithout(objects, "/d0", "/d1")
	f.wantCanLose(0)
	if report := f.scrub(true); report.Degraded == 0 || report.LostCount+report.UnavailableCount != 0 {
		t.Errorf("with no replacement: %+v", report)
	}
	f.must(errors.Join(f.drives.Replace("/d0"), f.drives.Replace("/new"), f.drives.Replace("/d0")))
	f.wantCanLose(0)
	if report := f.scrub(true); report.Repaired == 0 || report.Degraded != 0 || report.LostCount != 0 {
		t.Errorf("healing: %+v", report)
	}
	f.wantCanLose(2)
	f.wantWithout(objects, "/d2", "/d3")
}

func TestAHealThatIsCutShortGoesOnByItself(t *testing.T) {
	f := newFixture(t, 6)
	objects := f.assortment()
	f.wantWithout(objects, "/d0")
	f.must(f.drives.Replace("/d0"))
	ctx, cancel := context.WithCancel(t.Context())
	_, err := f.Scrub(ctx, ScrubOptions{Heal: true, Progress: func(done, total int64) {
		if done > total/4 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	f.wantWithout(objects)
	f.wantCanLose(1)
	f.settle()
	f.wantCanLose(2)
	f.wantWithout(objects, "/d2", "/d3")
}

func TestHealUsesSpareDrivesAndSweepsWhatADriveBringsBack(t *testing.T) {
	f := newFixture(t, 11)
	objects := map[string][]byte{"k": noise(1, 2*mib)}
	f.must(f.put("k", objects["k"]))
	f.sim.Unplug("/d0")
	if report := f.scrub(true); report.Degraded != 0 {
		t.Errorf("healing: %+v", report)
	}
	f.sim.Plug("/d0")
	f.must(vfs.WriteFile(f.sim, "/d0/segments/00000000000abcde", []byte("of no known segment")))
	if report := f.scrub(false); report.Unknown != 1 || len(f.shards()) != 10+1 {
		t.Errorf("%+v, leaving %q", report, f.shards())
	}
	f.wantWithout(objects, "/d1", "/d2")
}

func TestRottenShardsAreRepaired(t *testing.T) {
	for name, notice := range map[string]func(*fixture, map[string][]byte){
		"by a scrub": func(f *fixture, _ map[string][]byte) { f.scrub(false) },
		"on read": func(f *fixture, objects map[string][]byte) {
			f.want(objects)
			f.settle()
		},
		"by the patrol, when it is due": func(f *fixture, _ map[string][]byte) {
			f.settle()
			f.clock = func() time.Time { return time.Now().Add(patrolRest) }
			f.settle()
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 6)
			objects := map[string][]byte{"small": noise(1, 50_000), "large": noise(2, mib+1)}
			f.must(errors.Join(f.put("small", objects["small"]), f.put("large", objects["large"])))
			f.rot("/d0", "/d2")
			notice(f, objects)
			f.wantWithout(objects, "/d1", "/d3")
		})
	}
}

func TestWhatIsBeyondRepairIsNamedAndTheRestRescued(t *testing.T) {
	f := newFixture(t, 6)
	f.must(f.put("first", noise(1, 100)))
	objects := map[string][]byte{"second": noise(2, 100)}
	f.must(errors.Join(f.put("second", objects["second"]), f.copy("first", "copy")))
	for _, path := range f.shards() {
		f.sim.FlipBit(path, 4096+7) // the first's row
	}
	healthy := f.shards()
	open, _ := f.upload("open", noise(3, mib+1))
	done, choices := f.upload("joined", noise(4, mib+1))
	a, err := f.Assemble(t.Context(), f.bucket, "joined", done.ID, choices)
	f.must(err)
	_, err = f.Complete(t.Context(), f.bucket, "joined", a, PutOptions{})
	f.must(err)
	for _, path := range f.shards()[:9] {
		if !slices.Contains(healthy, path) {
			f.sim.Destroy(path)
		}
	}

	want := []Lost{
		{Bucket: "bucket", Key: "copy"},
		{Bucket: "bucket", Key: "first"},
		{Bucket: "bucket", Key: "joined"},
		{Bucket: "bucket", Key: "open", Upload: open.ID},
	}
	if report := f.scrub(false); !reflect.DeepEqual(report.Lost, want) {
		t.Errorf("lost %+v", report.Lost)
	}
	if h, _ := f.Health(t.Context()); h.LastScrub.Lost != 4 {
		t.Errorf("health says %+v", h.LastScrub)
	}
	f.wantWithout(objects, "/d4", "/d5")
}

func TestWhatOfflineDrivesCouldMendIsNotCalledLost(t *testing.T) {
	f := newFixture(t, 6)
	objects := map[string][]byte{}
	for i, c := range []struct {
		key    string
		rotten []string
	}{{"lost", []string{"/d0", "/d1", "/d2"}}, {"waits", []string{"/d0"}}, {"whole", nil}} {
		before := f.shards()
		objects[c.key] = noise(i, mib+1)
		f.must(f.put(c.key, objects[c.key]))
		f.settle()
		for _, path := range f.shards() {
			if !slices.Contains(before, path) && slices.Contains(c.rotten, path[:len("/d0")]) {
				f.sim.FlipBit(path, 4096+7)
			}
		}
	}
	f.sim.Unplug("/d4")
	f.sim.Unplug("/d5")
	lost, waits := []Lost{{Bucket: "bucket", Key: "lost"}}, []Lost{{Bucket: "bucket", Key: "waits"}}
	if report := f.scrub(false); !slices.Equal(report.Lost, lost) || !slices.Equal(report.Unavailable, waits) {
		t.Errorf("with two drives away: %+v", report)
	}
	if h, _ := f.Health(t.Context()); h.LastScrub.Lost != 1 || h.LastScrub.Unavailable != 1 {
		t.Errorf("health says %+v", h.LastScrub)
	}
	f.sim.Plug("/d4")
	f.sim.Plug("/d5")
	if report := f.scrub(false); !slices.Equal(report.Lost, lost) || report.UnavailableCount != 0 {
		t.Errorf("with them back: %+v", report)
	}
	delete(objects, "lost")
	f.want(objects)
}

func TestADriveRetires(t *testing.T) {
	for name, before := range map[string]func(*fixture){
		"leaving a narrower code": func(*fixture) {},
		"to one that was added":   func(f *fixture) { f.must(f.drives.Add("/new")) },
		"although it is dead": func(f *fixture) {
			f.sim.Destroy("/d0")
			f.drives.Probe()
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 6)
			objects := f.assortment()
			before(f)
			f.must(f.drives.Retire("/d0"))
			f.reopen()
			f.settle()
			if h, _ := f.Health(t.Context()); h.Drives[0].Path == "/d0" || len(f.sim.Files("/d0")) > 1 {
				t.Errorf("drives %+v; /d0 holds %v", h.Drives, f.sim.Files("/d0"))
			}
			f.wantCanLose(2)
			f.wantWithout(objects, "/d0", "/d1", "/d2")
		})
	}
}

func TestChangesOfDrivesThatAreRefused(t *testing.T) {
	f := newFixture(t, 2)
	f.must(errors.Join(vfs.MkdirAll(f.sim, "/used/segments"), vfs.WriteFile(f.sim, "/used/segments/1", nil)))
	for words, err := range map[string]error{
		"already":           f.drives.Add("/d0"),
		"inside":            f.drives.Add("/d0/sub"),
		"absolute":          f.drives.Add("relative"),
		"not empty":         f.drives.Add("/used"),
		"no drive is":       f.drives.Replace("/new"),
		"not one of":        f.drives.Retire("/new"),
		"add a drive first": f.drives.Retire("/d0"),
	} {
		if !errors.Is(err, drive.ErrRefused) || !strings.Contains(err.Error(), words) {
			t.Errorf("%v; want a refusal with %q", err, words)
		}
	}
}

func TestAReadOnlyMirrorIsHealedByAReplacement(t *testing.T) {
	f := newFixture(t, 2)
	objects := f.assortment()
	f.wantWithout(objects, "/d0")
	if err := f.put("k", nil); !errors.Is(err, ErrReadOnly) {
		t.Errorf("writing to one of two drives: %v", err)
	}
	f.must(f.drives.Replace("/d0"))
	f.scrub(true)
	f.wantWithout(objects, "/d1")
}

func TestASlowScrubDoesNotHoldUpOtherRepairs(t *testing.T) {
	f := newFixture(t, 6)
	f.must(f.put("k", noise(1, 2*mib)))
	f.sim.FlipBit(f.shards()[0], 5000)
	repaired := 0
	_, err := f.Scrub(t.Context(), ScrubOptions{Progress: func(int64, int64) {
		report, err := f.Scrub(t.Context(), ScrubOptions{})
		f.must(err)
		repaired += report.Repaired
	}})
	if f.must(err); repaired != 1 {
		t.Errorf("%d shards were repaired while the scrub was paused", repaired)
	}
	f.want(map[string][]byte{"k": noise(1, 2*mib)})
}

func TestADriveThatDataStillNeedsIsNotGivenUp(t *testing.T) {
	f, ctx := newFixture(t, 6), t.Context()
	objects := f.assortment()
	f.wantWithout(objects, "/d0", "/d1")
	f.must(errors.Join(f.ReplaceDrive(ctx, "/d0"), f.ReplaceDrive(ctx, "/d1")))
	f.sim.Unplug("/d2") // before the heal
	if err := f.ReplaceDrive(ctx, "/new"); !errors.Is(err, drive.ErrRefused) || !strings.Contains(err.Error(), "/d2") {
		t.Errorf("replacing it: %v", err)
	}
	f.sim.Plug("/d2")
	f.scrub(true)
	f.wantWithout(objects, "/d3", "/d4")
}
