package blobstore

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"testing"

	"github.com/ledgestore/ledge/internal/checksum"
)

func (f *fixture) shardBytes() (total int64) {
	sizes := f.sim.Files("/")
	for _, path := range f.shards() {
		total += sizes[path]
	}
	return total
}

// many stores n objects of one size, from several writers.
func (f *fixture) many(n, size int) map[string][]byte {
	objects := map[string][]byte{}
	var wg sync.WaitGroup
	for i := range n {
		key, data := fmt.Sprintf("k%04d", i), noise(i, size)
		objects[key] = data
		wg.Go(func() {
			if err := f.put(key, data); err != nil {
				f.t.Error(err)
			}
		})
		if i%16 == 15 {
			wg.Wait()
		}
	}
	wg.Wait()
	return objects
}

func TestSpaceComesBackAfterScatteredDeletes(t *testing.T) {
	f := newFixture(t, 6)
	objects := f.many(500, 20_000)
	held, err := f.Open(t.Context(), f.bucket, "k0001", nil)
	f.must(err)
	heldBytes := objects["k0001"]
	f.must(f.copy("k0010", "copy"))
	objects["copy"] = objects["k0010"]
	for i := range 500 {
		if key := fmt.Sprintf("k%04d", i); i%10 != 0 {
			f.remove(key)
			delete(objects, key)
		}
	}
	f.settle()
	if got, err := io.ReadAll(held); !bytes.Equal(got, heldBytes) {
		t.Errorf("a reader lost its bytes to compaction: %v", err)
	}
	held.Close()
	f.settle()
	if got, coded := f.shardBytes(), int64(50*20_000*3/2); got > coded+coded/10 {
		t.Errorf("%d bytes of shards for %d when coded", got, coded)
	}
	f.crash(1)
	f.open()
	f.want(objects)
	for key := range objects {
		f.remove(key)
	}
	f.wantNoShards()
}

func TestThePaddingOfLoneWritesIsCompactedAway(t *testing.T) {
	f := newFixture(t, 6)
	objects := map[string][]byte{}
	for i := range 300 {
		objects[fmt.Sprint(i)] = noise(i, 4096)
		f.must(f.put(fmt.Sprint(i), objects[fmt.Sprint(i)]))
	}
	f.settle()
	f.want(objects)
	if got, coded := f.shardBytes(), int64(300*4096*3/2); got > coded+coded/10 {
		t.Errorf("%d bytes of shards for %d when coded", got, coded)
	}
}

func TestUpkeepLeavesASlowWriterAlone(t *testing.T) {
	f := newFixture(t, 6)
	for _, size := range []int{100, 2 * mib} {
		content := contentOf(noise(1, size))
		content.Verify = func(checksum.Digests) error { // its bytes are synced, and nothing names them
			_, err := f.Scrub(t.Context(), ScrubOptions{})
			f.settle()
			return err
		}
		_, err := f.Put(t.Context(), f.bucket, "k", content, PutOptions{})
		f.must(err)
		f.settle()
		f.want(map[string][]byte{"k": noise(1, size)})
	}
}

func TestAFullStoreRefusesReadsDeletesAndRecovers(t *testing.T) {
	for _, size := range []int{60_000, mib + 1} {
		f := newFixture(t, 6)
		for _, path := range f.paths {
			f.sim.SetCapacity(path, 10*mib)
		}
		f.drives.Probe()
		objects := map[string][]byte{}
		var err error
		for i := 0; err == nil; i++ {
			if err = f.put(fmt.Sprint(i), noise(i, size)); err == nil {
				objects[fmt.Sprint(i)] = noise(i, size)
				f.must(f.meta.Maintain(t.Context()))
			}
		}
		health, _ := f.Health(t.Context())
		if !errors.Is(err, ErrNoSpace) || health.ReadOnly != nil || len(objects)*size < 16*mib {
			t.Fatalf("after %d objects: %v; %+v", len(objects), err, health)
		}
		f.want(objects)
		for i := range len(objects) {
			if i%2 == 0 {
				f.remove(fmt.Sprint(i))
				delete(objects, fmt.Sprint(i))
				f.must(f.meta.Maintain(t.Context()))
			}
		}
		f.settle()
		f.must(f.put("again", noise(1, 3*mib)))
		f.want(objects)
	}
}

func TestNewSegmentsGoToTheDrivesWithMostRoom(t *testing.T) {
	f := newFixture(t, 12)
	f.sim.SetCapacity("/d3", 200*mib)
	f.sim.SetCapacity("/d7", 200*mib)
	f.drives.Probe()
	f.must(f.put("k", noise(1, 2*mib)))
	for _, path := range f.shards() {
		if on(path, "/d3") || on(path, "/d7") || len(f.shards()) != 10 {
			t.Errorf("one of %d shards is %s", len(f.shards()), path)
		}
	}
}

func TestASmallDriveFillsWithoutFailingAWrite(t *testing.T) {
	f := newFixture(t, 6)
	f.sim.SetCapacity("/d5", 4*mib+100_000) // a little more than its reserve
	f.drives.Probe()
	for i := range 60 {
		f.must(f.put(fmt.Sprint(i), noise(i, 100)))
	}
}

func TestAFullStoreRemembersItsScrub(t *testing.T) {
	f := newFixture(t, 6)
	for _, path := range f.paths {
		f.sim.SetCapacity(path, mib)
	}
	_, err := f.Scrub(t.Context(), ScrubOptions{})
	f.must(err)
	if health, err := f.Health(t.Context()); err != nil || health.LastScrub.Finished.IsZero() {
		t.Errorf("the last scrub is %+v, %v", health.LastScrub, err)
	}
}
