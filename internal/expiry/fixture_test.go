package expiry

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/lifecycle"
	"github.com/ledgestore/ledge/internal/storetest"
)

const day = 24 * time.Hour

// fixture is a real store with one bucket, whose clock starts at noon.
type fixture struct {
	*storetest.Stack
	t *testing.T

	// betweenPages, if set, runs when the sweeper has finished a page.
	betweenPages func() error
}

func newFixture(t *testing.T, versioning blobstore.Versioning, rules ...lifecycle.Rule) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{Stack: storetest.New(t), t: t}
	now := f.Blobs.Now()
	f.Advance(lifecycle.Day(now).Add(day + day/2).Sub(now))
	_, err := f.Blobs.CreateBucketWith(t.Context(), "bucket", "root", blobstore.BucketConfig{
		Versioning: versioning, Lifecycle: &lifecycle.Config{Rules: rules},
	})
	f.must(err)
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) bucket() *blobstore.Bucket {
	f.t.Helper()
	b, err := f.Blobs.Bucket(f.t.Context(), "bucket")
	f.must(err)
	return b
}

func (f *fixture) configure(edit func(*blobstore.BucketConfig)) {
	f.t.Helper()
	f.must(f.Blobs.Configure(f.t.Context(), f.bucket(), func(c *blobstore.BucketConfig) error {
		edit(c)
		return nil
	}))
}

// put stores a version whose owner is its name, by which want knows it.
func (f *fixture) put(key, name string, attributes ...blobstore.Attributes) *blobstore.Object {
	f.t.Helper()
	f.Advance(time.Second)
	options := blobstore.PutOptions{Owner: name}
	for _, a := range attributes {
		options.Attributes = a
	}
	o, err := f.Blobs.Put(f.t.Context(), f.bucket(), key, blobstore.Content{Body: strings.NewReader(name), Size: int64(len(name))}, options)
	f.must(err)
	return o
}

func (f *fixture) remove(key, version string) {
	f.t.Helper()
	_, err := f.Blobs.DeleteVersion(f.t.Context(), f.bucket(), key, blobstore.DeleteOptions{Version: version})
	f.must(err)
}

// sweeper has tiny pages, so that every test crosses their edges.
func (f *fixture) sweeper() *Sweeper {
	s := New(f.Blobs, f.Meta, slog.New(slog.DiscardHandler))
	s.pageSize = 3
	s.rest = func(_ context.Context, entries int) error {
		if f.betweenPages == nil || entries == 0 {
			return nil
		}
		return f.betweenPages()
	}
	return s
}

// after lets time pass, sweeps, and checks what is left.
func (f *fixture) after(d time.Duration, want string) {
	f.t.Helper()
	f.Advance(d)
	f.must(f.sweeper().Sweep(f.t.Context()))
	f.want(want)
}

func (f *fixture) versions() []blobstore.ListedVersion {
	f.t.Helper()
	readable := blobstore.ListOptions{Limit: blobstore.MaxPageSize, Damaged: func(string, error) {}}
	page, err := f.Blobs.ListVersions(f.t.Context(), f.bucket(), readable, "")
	f.must(err)
	return page.Versions
}

// want takes the names of all versions as listed, with X for a delete marker.
func (f *fixture) want(want string) {
	f.t.Helper()
	var names []string
	for _, v := range f.versions() {
		if v.DeleteMarker {
			names = append(names, "X")
		} else {
			names = append(names, v.Owner)
		}
	}
	if got := strings.Join(names, " "); got != want {
		f.t.Fatalf("the bucket holds %q, want %q", got, want)
	}
}
