package pages

import (
	"bytes"
	"errors"
	"log/slog"
	"math/rand/v2"
	"testing"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
	"github.com/ledgestore/ledge/kvstore"
)

// fixture is a store on three simulated drives.
type fixture struct {
	*Store
	t      *testing.T
	sim    *simfs.FS
	drives *drive.Set
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, sim: simfs.New()}
	f.open()
	t.Cleanup(f.close)
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) open() {
	log := slog.New(slog.DiscardHandler)
	var err error
	f.drives, err = drive.Open(drive.Config{FS: f.sim, DataDir: "/data", Paths: []string{"/d0", "/d1", "/d2"}, Parity: 1, Log: log, Manual: true})
	f.must(err)
	meta, err := kvstore.Open(kvstore.Config{Drives: f.drives, Log: log, Manual: true})
	f.must(err)
	f.Store = Open(f.t.Context(), Config{Meta: meta, Node: "first", Log: log, Manual: true})
}

func (f *fixture) close() {
	if f.Store != nil {
		f.Close()
		f.must(errors.Join(f.meta.Close(), f.drives.Close()))
		f.Store = nil
	}
}

func (f *fixture) crash(seed uint64) {
	f.sim.SetHook(func(simfs.Op, string) error { return errors.New("no power") })
	f.close()
	f.sim.CutPower(seed)
	f.sim.SetHook(nil)
	f.open()
}

func (f *fixture) claim(id ID) *Database {
	f.t.Helper()
	d, err := f.Claim(f.t.Context(), id, "")
	f.must(err)
	return d
}

func (f *fixture) contents(d *Database) (all []byte) {
	f.t.Helper()
	for {
		data, err := d.Read(f.t.Context(), uint32(len(all)/PageBytes), 50)
		f.must(err)
		if all = append(all, data...); len(data) == 0 {
			return all
		}
	}
}

// records counts the keys under a prefix, or all of the package's for "".
func (f *fixture) records(prefix string) (n int) {
	if prefix == "" {
		prefix = keyspace.Pages
	}
	f.must(f.meta.Each(f.t.Context(), prefix, func(kvstore.Entry) error { n++; return nil }))
	return n
}

func testID(n byte) ID { return ID{Namespace: 7, Object: [32]byte{n}} }

// noise returns pages that cannot be compressed, numbered from first up to end.
func noise(seed byte, first, end uint32) (pages []Page) {
	random := rand.NewChaCha8([32]byte{seed})
	for n := first; n < end; n++ {
		data := make([]byte, PageBytes)
		random.Read(data)
		pages = append(pages, Page{n, data})
	}
	return pages
}

// applied returns what a database holds once it has taken pages and a size.
func applied(before []byte, size uint32, pages ...Page) []byte {
	after := make([]byte, int(size)*PageBytes)
	copy(after, before)
	for _, p := range pages {
		if p.Number < size {
			copy(after[int(p.Number)*PageBytes:], p.Data)
		}
	}
	return after
}

func (f *fixture) want(d *Database, want []byte) {
	f.t.Helper()
	if got := f.contents(d); !bytes.Equal(got, want) {
		f.t.Fatalf("the database's %d pages are not the %d that were written", len(got)/PageBytes, len(want)/PageBytes)
	}
}
