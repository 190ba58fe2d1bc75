package kvstore

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

// fixture is a store. An embedded one is on six simulated drives, with its index in a real folder.
type fixture struct {
	*Store
	t    *testing.T
	pass func(time.Duration) // lets time go by on the clock of leases

	now    time.Time
	sim    *simfs.FS
	drives *drive.Set
	index  string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, sim: simfs.New(), index: filepath.Join(t.TempDir(), "index")}
	f.pass = func(d time.Duration) { f.now = f.now.Add(d) }
	f.must(f.open())
	t.Cleanup(f.close)
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) open() (err error) {
	log := slog.New(slog.DiscardHandler)
	f.drives, err = drive.Open(drive.Config{
		FS: f.sim, DataDir: "/data", Paths: []string{"/d0", "/d1", "/d2", "/d3", "/d4", "/d5"}, Parity: 2, Log: log, Manual: true,
	})
	if err != nil {
		return err
	}
	if f.Store, err = Open(Config{Drives: f.drives, IndexDir: f.index, Log: log, Manual: true, Now: func() time.Time { return f.now }}); err != nil {
		f.drives.Close()
	}
	return err
}

func (f *fixture) close() {
	if f.Store != nil {
		err := errors.Join(f.Close(), f.drives.Close())
		f.Store = nil
		f.must(err)
	}
}

// crash cuts the power, so that closing reaches no drive and seals no index.
func (f *fixture) crash(seed uint64) {
	f.sim.SetHook(func(simfs.Op, string) error { return errors.New("no power") })
	f.close()
	f.must(os.RemoveAll(filepath.Join(f.index, "seal.json")))
	f.sim.CutPower(seed)
	f.sim.SetHook(nil)
}

func (f *fixture) put(key, value string) error {
	var txn Txn
	txn.Put(key, []byte(value))
	return f.Commit(f.t.Context(), &txn)
}

func (f *fixture) fill(n int) map[string]string {
	f.t.Helper()
	want := map[string]string{}
	for i := range n {
		key := fmt.Sprintf("k%04d", i)
		want[key] = strings.Repeat(key, 10)
		f.must(f.put(key, want[key]))
	}
	return want
}

func (f *fixture) contents() map[string]string {
	f.t.Helper()
	all := map[string]string{}
	f.must(f.Each(f.t.Context(), "", func(e Entry) error {
		all[e.Key] = string(e.Value)
		return nil
	}))
	return all
}

func (f *fixture) want(want map[string]string) {
	f.t.Helper()
	if got := f.contents(); !maps.Equal(got, want) {
		f.t.Fatalf("the store holds %d entries %.200q, want %d %.200q", len(got), fmt.Sprint(got), len(want), fmt.Sprint(want))
	}
}

// journalFiles returns the copies of the newest file with a suffix that has anything in it.
func (f *fixture) journalFiles(suffix string) (paths []string) {
	newest := ""
	files := f.sim.Files("/")
	for path, size := range files {
		if size > 0 && strings.HasSuffix(path, suffix) {
			newest = max(newest, filepath.Base(path))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if files[path] > 0 && filepath.Base(path) == newest {
			paths = append(paths, path)
		}
	}
	return paths
}

func driveOf(path string) string { return path[:len("/d0")] }

func (f *fixture) local() *embedded { return f.engine.(*embedded) }
