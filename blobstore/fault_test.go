package blobstore

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func TestEveryDriveCountSurvivesLosingItsParity(t *testing.T) {
	for n := 1; n <= 16; n++ {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			f := newFixture(t, n)
			objects := map[string][]byte{"small": noise(1, 70_000), "large": noise(2, mib+70_000)}
			for key, data := range objects {
				f.must(f.put(key, data))
			}
			parity := f.drives.Parity()
			f.crash(1)
			for _, path := range f.paths[:parity] {
				f.sim.Destroy(path)
			}
			f.open()
			f.want(objects)
		})
	}
}

func TestAnyTwoOfSixDrivesCanBeLost(t *testing.T) {
	f := newFixture(t, 6)
	objects := f.assortment()
	for i, a := range f.paths {
		for _, b := range f.paths[:i] {
			f.sim.Unplug(a)
			f.sim.Unplug(b)
			f.want(objects)
			f.sim.Plug(a)
			f.sim.Plug(b)
		}
	}
}

// Reed-Solomon would decode any of these to wrong bytes without complaint.
func TestDamagedShardsGiveTheRightBytesOrAnError(t *testing.T) {
	for name, damage := range map[string]func(f *fixture, path string, others []string){
		"flipped": func(f *fixture, path string, _ []string) { f.sim.Rot(path, 1, 1) },
		"deleted": func(f *fixture, path string, _ []string) { f.sim.Destroy(path) },
		"cut short": func(f *fixture, path string, _ []string) {
			f.rewrite(path, path, func(b []byte) []byte { return b[:len(b)/3] })
		},
		"shifted": func(f *fixture, path string, _ []string) {
			f.rewrite(path, path, func(b []byte) []byte { return append(b[4096:], b[:4096]...) })
		},
		"swapped": func(f *fixture, path string, others []string) {
			f.rewrite(path, others[len(others)-1], func(b []byte) []byte { return b })
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 6)
			data := noise(1, 2*mib)
			f.must(f.put("k", data))
			shards := f.shards()
			damage(f, shards[1], shards)
			damage(f, shards[2], shards)
			f.want(map[string][]byte{"k": data})

			damage(f, shards[3], shards)
			f.reopen()
			if got, err := f.get("k"); !errors.Is(err, ErrCorrupt) || !bytes.HasPrefix(data, got) {
				t.Errorf("with three bad shards: %d bytes, %v", len(got), err)
			}
		})
	}
}

func (f *fixture) rewrite(path, from string, edit func([]byte) []byte) {
	f.t.Helper()
	data, err := vfs.ReadFile(f.sim, from, 1<<30)
	f.must(err)
	f.must(vfs.WriteFile(f.sim, path, edit(data)))
}

func TestScatteredDamageOnEveryDriveIsMendedRowByRow(t *testing.T) {
	f := newFixture(t, 6)
	data := noise(1, 2*mib)
	f.must(f.put("k", data))
	for i, path := range f.shards() {
		for row := 1 + i%3; row < 129; row += 3 {
			f.sim.FlipBit(path, int64(row)*4096+int64(row))
		}
	}
	f.want(map[string][]byte{"k": data})
}

func TestOverwriteSurvivesACrashAtAnyStep(t *testing.T) {
	for _, size := range []int{5000, mib + 5000} {
		f := newFixture(t, 3)
		before, after := noise(1, size), noise(2, size)
		for step, finished := int64(0), false; !finished; step++ {
			f.must(f.put("k", before))
			var calls atomic.Int64
			f.sim.SetHook(func(simfs.Op, string) error {
				if calls.Add(1) > step {
					return errors.New("no power")
				}
				return nil
			})
			acked := f.put("k", after) == nil
			finished = calls.Load() <= step
			f.crash(uint64(step))
			f.open()
			f.settle()
			if got, err := f.get("k"); !bytes.Equal(got, after) && (acked || !bytes.Equal(got, before)) {
				t.Fatalf("%d bytes, crash at step %d, acknowledged %t: read %d bytes, %v", size, step, acked, len(got), err)
			}
			f.wantStored(Stored{Bytes: int64(size), Objects: 1})
		}
		f.remove("k")
		f.wantNoShards()
	}
}

func TestAWriteThatLosesADriveStillGetsFullParity(t *testing.T) {
	for _, size := range []int{5000, 3 * mib} {
		for _, failing := range []simfs.Op{simfs.Create, simfs.Write, simfs.Sync, simfs.SyncDir, "hang"} {
			t.Run(fmt.Sprint(size, failing), func(t *testing.T) {
				f := newFixture(t, 6)
				if failing == "hang" {
					f.patience = 300 * time.Millisecond
					f.reopen()
				}
				var writes atomic.Int32
				f.sim.SetHook(func(op simfs.Op, path string) error {
					switch {
					case !on(path, "/d4") || !strings.Contains(path, "segments"):
					case op == simfs.Write && writes.Add(1) == 1: // the header passes
					case op == failing:
						return syscall.EIO
					case op == simfs.Write && failing == "hang":
						<-t.Context().Done()
						return syscall.EIO
					}
					return nil
				})
				objects := map[string][]byte{"k": noise(1, size)}
				f.must(f.put("k", objects["k"]))
				f.sim.Destroy("/d4/segments")
				f.sim.Unplug("/d0")
				f.sim.Unplug("/d1")
				f.want(objects)
			})
		}
	}
}

func TestAWriteDoesNotGoBackToADriveThatFailedIt(t *testing.T) {
	f := newFixture(t, 6)
	var writes, failures atomic.Int32
	f.sim.SetHook(func(op simfs.Op, path string) error {
		if op == simfs.Write && on(path, "/d4/segments") && writes.Add(1)%2 == 0 {
			failures.Add(1)
			return syscall.EIO
		}
		if op == simfs.Sync && on(path, "/d0/segments") {
			f.drives.Probe() // which /d4 passes
		}
		return nil
	})
	data := noise(1, 3*mib)
	f.must(f.put("k", data))
	f.want(map[string][]byte{"k": data})
	if failures.Load() != 1 {
		t.Errorf("the drive failed the same write %d times", failures.Load())
	}
}

func TestStalledUploadsDoNotKeepOutSmallOnes(t *testing.T) {
	f := newFixture(t, 6)
	var wg sync.WaitGroup
	t.Cleanup(wg.Wait)
	for range 128 {
		body, sender := io.Pipe()
		wg.Go(func() { _, _ = f.Put(t.Context(), f.bucket, "slow", Content{Body: body, Size: 9 * mib}, PutOptions{}) })
		_, err := sender.Write([]byte("x"))
		f.must(err)
		t.Cleanup(func() { sender.Close() })
	}
	f.must(f.put("small", noise(1, mib)))
}
