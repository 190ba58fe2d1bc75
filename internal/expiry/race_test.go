package expiry

import (
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/lifecycle"
)

func TestAChangeAfterTheListingSparesTheVersion(t *testing.T) {
	temporary := blobstore.Attributes{Tags: []blobstore.Tag{{Key: "temp"}}}
	tagged := lifecycle.Filter{Tags: []lifecycle.Tag{{Key: "temp"}}}
	current, noncurrent := lifecycle.Rule{Filter: tagged, Days: 1}, lifecycle.Rule{NoncurrentDays: 1}
	for name, c := range map[string]struct {
		rule   lifecycle.Rule
		change func(f *fixture, newest *blobstore.Object)
		want   string
	}{
		"none, current":    {current, func(*fixture, *blobstore.Object) {}, "X 3 2 1"},
		"none, noncurrent": {noncurrent, func(*fixture, *blobstore.Object) {}, "3"},
		"overwritten":      {current, func(f *fixture, _ *blobstore.Object) { f.put("k", "4", temporary) }, "4 3 2 1"},
		"untagged": {current, func(f *fixture, _ *blobstore.Object) {
			untag := func(*blobstore.Object) (blobstore.Attributes, error) { return blobstore.Attributes{}, nil }
			_, err := f.Blobs.Amend(f.t.Context(), f.bucket(), "k", blobstore.AmendOptions{}, untag)
			f.must(err)
		}, "3 2 1"},
		"rules removed": {noncurrent, func(f *fixture, _ *blobstore.Object) {
			f.configure(func(c *blobstore.BucketConfig) { c.Lifecycle = nil })
		}, "3 2 1"},
		"restored": {noncurrent, func(f *fixture, o *blobstore.Object) { f.remove("k", o.Version) }, "2"},
		"restored and overwritten": {noncurrent, func(f *fixture, o *blobstore.Object) {
			f.remove("k", o.Version)
			f.put("k", "4")
		}, "4 2"},
		"now among the kept": {lifecycle.Rule{NoncurrentDays: 1, Kept: 1}, func(f *fixture, o *blobstore.Object) {
			f.remove("k", o.Version)
		}, "2 1"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, blobstore.VersioningEnabled, c.rule)
			f.put("k", "1")
			f.put("k", "2")
			newest := f.put("k", "3", temporary)
			f.Advance(2 * day)
			b, listed := f.bucket(), f.versions()
			c.change(f, newest)
			_, err := f.sweeper().visit(t.Context(), b, nil, listed, "")
			f.must(err)
			f.want(c.want)
		})
	}
}

// A write to a suspended bucket moves the null version to the top of its key.
func TestTheNullVersionMayMoveBetweenPages(t *testing.T) {
	f := newFixture(t, blobstore.VersioningEnabled, lifecycle.Rule{NoncurrentDays: 5, Filter: lifecycle.Filter{Above: new(int64(4))}})
	version := func(v blobstore.Versioning) { f.configure(func(c *blobstore.BucketConfig) { c.Versioning = v }) }
	f.put("k", "1")
	f.put("k", "2")
	version(blobstore.VersioningSuspended)
	f.put("k", "null")
	version(blobstore.VersioningEnabled)
	f.put("k", "large")
	f.betweenPages = func() error {
		f.betweenPages = nil
		version(blobstore.VersioningSuspended)
		f.put("k", "new")
		return nil
	}
	f.after(10*day, "new large 2 1")
}
