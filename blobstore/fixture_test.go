package blobstore

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
	"github.com/ledgestore/ledge/kvstore"
)

const mib = 1 << 20

// fixture is a store with one bucket on simulated drives /d0, /d1 and so on.
type fixture struct {
	*Store
	t        *testing.T
	sim      *simfs.FS
	paths    []string
	patience time.Duration
	drives   *drive.Set
	bucket   *Bucket
}

func newFixture(t *testing.T, drives int) *fixture {
	t.Helper()
	f := &fixture{t: t, sim: simfs.New()}
	for i := range drives {
		f.paths = append(f.paths, fmt.Sprintf("/d%d", i))
	}
	f.open()
	t.Cleanup(f.close)
	var err error
	f.bucket, err = f.CreateBucket(t.Context(), "bucket", "root")
	f.must(err)
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) open() {
	f.t.Helper()
	log := slog.New(slog.DiscardHandler)
	var err error
	f.drives, err = drive.Open(drive.Config{
		FS: f.sim, DataDir: "/data", Paths: f.paths, Parity: drive.DefaultParity, Log: log, Patience: f.patience, Manual: true,
	})
	f.must(err)
	secrets, err := secret.Open(f.drives, "")
	f.must(err)
	meta, err := kvstore.Open(kvstore.Config{Drives: f.drives, Log: log, Manual: true})
	f.must(err)
	f.Store, err = Open(f.t.Context(), Config{Drives: f.drives, Meta: meta, Secrets: secrets, Log: log, Manual: true})
	f.must(err)
}

func (f *fixture) close() {
	if f.Store != nil {
		f.must(errors.Join(f.Close(), f.meta.Close(), f.drives.Close()))
		f.Store = nil
	}
}

func (f *fixture) reopen() {
	f.t.Helper()
	f.close()
	f.open()
}

// crash cuts the power, so that closing reaches no drive.
func (f *fixture) crash(seed uint64) {
	f.sim.SetHook(func(simfs.Op, string) error { return errors.New("no power") })
	f.close()
	f.sim.CutPower(seed)
	f.sim.SetHook(nil)
}

// noise returns size bytes that depend on seed.
func noise(seed, size int) []byte {
	data := make([]byte, size)
	rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)}).Read(data)
	return data
}

func contentOf(data []byte) Content {
	return Content{Body: bytes.NewReader(data), Size: int64(len(data))}
}

func (f *fixture) put(key string, data []byte) error {
	_, err := f.Put(f.t.Context(), f.bucket, key, contentOf(data), PutOptions{})
	return err
}

func (f *fixture) get(key string) ([]byte, error) {
	r, err := f.Open(f.t.Context(), f.bucket, key, nil)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

func (f *fixture) remove(key string) {
	f.t.Helper()
	f.must(f.Delete(f.t.Context(), f.bucket, key, nil))
}

// assortment stores objects of sizes around every boundary of the layout.
func (f *fixture) assortment() map[string][]byte {
	f.t.Helper()
	objects := map[string][]byte{}
	for _, size := range []int{0, 1, 4088, 4089, 16352, 16353, 300_000, 1046528, mib, mib + 1, 2 * 1046528, 2*mib + 12345} {
		key := fmt.Sprint("size-", size)
		objects[key] = noise(size, size)
		f.must(f.put(key, objects[key]))
	}
	return objects
}

func (f *fixture) want(objects map[string][]byte) {
	f.t.Helper()
	for key, want := range objects {
		if got, err := f.get(key); err != nil || !bytes.Equal(got, want) {
			f.t.Fatalf("%s: read %d bytes, equal %t, error %v; want %d", key, len(got), bytes.Equal(got, want), err, len(want))
		}
	}
}

func (f *fixture) wantStored(want Stored) {
	f.t.Helper()
	if got, err := f.Stored(f.t.Context(), f.bucket); got != want || err != nil {
		f.t.Errorf("stored %+v, %v; want %+v", got, err, want)
	}
}

// shards returns every shard file.
func (f *fixture) shards() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.sim.Files("/"))), func(path string) bool {
		return !strings.Contains(path, "/segments/")
	})
}

// settle runs upkeep until it has nothing more to do.
func (f *fixture) settle() {
	f.t.Helper()
	for range 4 {
		f.must(f.Maintain(f.t.Context()))
	}
}

// wantNoShards checks that nothing is left once no segment has a writer.
func (f *fixture) wantNoShards() {
	f.t.Helper()
	f.reopen()
	f.settle()
	if left := f.shards(); len(left) > 0 {
		f.t.Errorf("shards are left: %q", left)
	}
}

func on(path, dir string) bool { return strings.HasPrefix(path, dir+"/") }
