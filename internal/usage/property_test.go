package usage_test

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// world is a real store beside a tally that is kept the plain way: it looks at
// what everything holds at the start of every hour.
type world struct {
	*rand.Rand
	t     *testing.T
	dir   string
	cache string // the namespace in use
	clock atomic.Int64
	close func()

	blobs    *blobstore.Store
	kv       *namespace.Store
	meter    *usage.Meter
	pipeline *pipeline.Pipeline

	sizes map[string]map[string]int64      // by account, then by thing stored
	days  map[string]map[string]*usage.Day // by account, then by date
}

func TestCountersMatchAnIndependentTally(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := &world{
				Rand: rand.New(rand.NewPCG(seed, 0)), t: t, dir: t.TempDir(), cache: "cache",
				sizes: map[string]map[string]int64{"plain": {}, "versioned": {}, "cache": {}}, days: map[string]map[string]*usage.Day{},
			}
			w.clock.Store(time.Date(2026, 1, 25, 0, 0, 0, 0, time.UTC).Unix())
			w.open()
			defer func() { w.close() }()
			ok(w.blobs.CreateBucket(t.Context(), "plain", "ann"))
			ok(w.blobs.CreateBucketWith(t.Context(), "versioned", "ann", blobstore.BucketConfig{Versioning: blobstore.VersioningEnabled}))
			ok(w.kv.Create(t.Context(), "cache", "cache", "ann"))
			for step := range 400 {
				switch n := w.IntN(100); {
				case step%97 == 96:
					w.close()
					w.wait(w.IntN(100))
					w.open()
				case n < 10:
					w.wait(w.IntN(40))
				case n < 35:
					w.useKV(step)
				case n < 50:
					w.useBinding()
				default:
					w.useBucket(step)
				}
			}
			w.wait(24 * 40)
			w.compare()
		})
	}
}

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) now() time.Time { return time.Unix(w.clock.Load(), 0).UTC() }

func (w *world) open() {
	log := slog.New(slog.DiscardHandler)
	drives := ok(drive.Open(drive.Config{FS: vfs.OS{}, DataDir: w.dir, Parity: drive.DefaultParity, Log: log}))
	meta := ok(kvstore.Open(kvstore.Config{Drives: drives, IndexDir: filepath.Join(w.dir, "index"), Log: log}))
	w.blobs = ok(blobstore.Open(w.t.Context(), blobstore.Config{Drives: drives, Meta: meta, Log: log, Now: w.now, Manual: true}))
	w.kv = namespace.Open(w.t.Context(), namespace.Config{Meta: meta, Blobs: w.blobs.Values(), Log: log, Now: w.now, Manual: true})
	w.meter = usage.New(usage.Config{Meta: meta, Blobs: w.blobs, Namespaces: w.kv, Now: w.now})
	w.pipeline = pipeline.New(pipeline.Config{Blobs: w.blobs, Meter: w.meter})
	w.close = func() {
		w.kv.Close()
		ok(0, errors.Join(w.meter.Close(), w.blobs.Close(), meta.Close(), drives.Close()))
	}
}

func (w *world) today(name string) *usage.Day {
	date := w.now().Format(time.DateOnly)
	if w.days[name] == nil {
		w.days[name] = map[string]*usage.Day{}
	}
	if w.days[name][date] == nil {
		w.days[name][date] = &usage.Day{Date: date}
	}
	return w.days[name][date]
}

// look notes what each account holds, and that it holds it for some hours.
func (w *world) look(hours int64) {
	for name, things := range w.sizes {
		var held int64
		for _, size := range things {
			held += size
		}
		day := w.today(name)
		day.PeakBytes, day.ByteHours = max(day.PeakBytes, held), day.ByteHours+held*hours
	}
}

// note adds what an operation did to the day of each of its accounts.
func (w *world) note(did usage.Counts, names ...string) {
	w.look(0)
	for _, name := range names {
		d := w.today(name)
		d.ClassA, d.ClassB, d.Free = d.ClassA+did.ClassA, d.ClassB+did.ClassB, d.Free+did.Free
		d.IngressBytes, d.EgressBytes = d.IngressBytes+did.IngressBytes, d.EgressBytes+did.EgressBytes
		d.KVReads, d.KVWrites = d.KVReads+did.KVReads, d.KVWrites+did.KVWrites
		d.KVDeletes, d.KVLists = d.KVDeletes+did.KVDeletes, d.KVLists+did.KVLists
	}
}

func (w *world) wait(hours int) {
	for range hours {
		w.look(1)
		w.clock.Add(60 * 60)
		w.look(0)
	}
}

func (w *world) compare() {
	got, want := map[string]usage.Day{}, map[string]usage.Day{}
	keep := func(in map[string]usage.Day, name string, d usage.Day) {
		if d != (usage.Day{Date: d.Date}) {
			in[name+" "+d.Date] = d
		}
	}
	for month := 1; month <= 12; month++ {
		r := ok(w.meter.Report(w.t.Context(), usage.Query{Month: fmt.Sprintf("2026-%02d", month), Daily: true}))
		for _, l := range slices.Concat(r.Buckets, r.Namespaces, r.Scripts, r.Keys) {
			for _, d := range l.Days {
				keep(got, l.Name, d)
			}
		}
	}
	for name, days := range w.days {
		for _, d := range days {
			keep(want, name, *d)
		}
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
		if got[key] != want[key] {
			w.t.Fatalf("%s:\n got %+v\nwant %+v", key, got[key], want[key])
		}
	}
}
