package expiry

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/lifecycle"
	"github.com/ledgestore/ledge/kvstore"
)

func under(prefix string) lifecycle.Filter { return lifecycle.Filter{Prefix: prefix} }

func TestObjectsExpireAtTheMidnightAfterTheirDays(t *testing.T) {
	temporary := blobstore.Attributes{Tags: []blobstore.Tag{{Key: "temp", Value: "yes"}}}
	f := newFixture(t, blobstore.Unversioned,
		lifecycle.Rule{Filter: under("a/"), Days: 1},
		lifecycle.Rule{Filter: under("b/"), Days: 1, Disabled: true},
		lifecycle.Rule{Filter: lifecycle.Filter{Prefix: "c/", Tags: []lifecycle.Tag{{Key: "temp", Value: "yes"}}}, Days: 2},
		lifecycle.Rule{Filter: lifecycle.Filter{Prefix: "d/", Above: new(int64(4))}, Days: 3},
	)
	for i := range 7 {
		f.put(fmt.Sprint("a/", i), "a")
	}
	f.put("b/1", "b")
	f.put("c/1", "plain")
	f.put("c/2", "tagged", temporary)
	f.put("d/1", "four")
	f.put("d/2", "large")
	f.after(day+11*time.Hour, "a a a a a a a b plain tagged four large")
	f.after(time.Hour, "b plain tagged four large")
	f.after(day, "b plain four large")
	f.after(day, "b plain four")
	if stored, err := f.Blobs.Stored(t.Context(), f.bucket()); err != nil || stored != (blobstore.Stored{Bytes: 10, Objects: 3}) {
		t.Errorf("stored: %+v, %v", stored, err)
	}
}

func TestNewRulesGetAPassAtOnce(t *testing.T) {
	f := newFixture(t, blobstore.Unversioned, lifecycle.Rule{Days: 30})
	f.put("k", "v")
	f.after(0, "v")
	f.configure(func(c *blobstore.BucketConfig) {
		c.Lifecycle.Rules = []lifecycle.Rule{{Date: lifecycle.Day(f.Blobs.Now())}}
	})
	f.after(0, "")

	f.configure(func(c *blobstore.BucketConfig) { c.Lifecycle = nil })
	f.after(0, "")
	if _, err := f.Meta.Get(t.Context(), progressKey(f.bucket())); !errors.Is(err, kvstore.ErrNotFound) {
		t.Errorf("the progress of a bucket without rules: got %v, want it gone", err)
	}
}

func TestAVersionedObjectIsHiddenThenDestroyedThenForgotten(t *testing.T) {
	f := newFixture(t, blobstore.VersioningEnabled, lifecycle.Rule{Days: 5, NoncurrentDays: 2})
	f.put("k", "v")
	f.after(6*day, "X v")
	f.after(2*day, "X v")
	f.after(day, "X")
	f.after(2*day, "X")
	f.after(day, "")
}

func TestSuspendedExpiryReplacesOnlyTheNullVersion(t *testing.T) {
	f := newFixture(t, blobstore.VersioningEnabled, lifecycle.Rule{Days: 1})
	f.put("k", "old")
	f.configure(func(c *blobstore.BucketConfig) { c.Versioning = blobstore.VersioningSuspended })
	f.put("k", "null")
	f.after(2*day, "X old")
	f.after(9*day, "X old")
}

func TestNoncurrentDaysCountFromTheSuccessor(t *testing.T) {
	f := newFixture(t, blobstore.VersioningEnabled, lifecycle.Rule{NoncurrentDays: 2})
	f.put("k", "1")
	f.after(100*day, "1")
	f.put("k", "2")
	f.after(day, "2 1")
	f.put("k", "3")
	f.after(2*day, "3 2")
	f.after(day, "3")
}

func TestNewestNoncurrentVersionsAreKept(t *testing.T) {
	f := newFixture(t, blobstore.Unversioned, lifecycle.Rule{NoncurrentDays: 1, Kept: 4})
	f.put("a", "a")
	f.put("k", "null")
	f.configure(func(c *blobstore.BucketConfig) { c.Versioning = blobstore.VersioningEnabled })
	for i := range 9 {
		f.put("k", fmt.Sprint(i))
	}
	f.put("z", "y")
	f.put("z", "z")
	f.after(2*day, "a 8 7 6 5 4 z y")
}

func TestOnlyMarkersThatHideNothingAreRemoved(t *testing.T) {
	f := newFixture(t, blobstore.VersioningEnabled, lifecycle.Rule{Markers: new(true)})
	for i := range 4 {
		f.remove(fmt.Sprint("a", i), "")
		f.put(fmt.Sprint("b", i), "v")
		f.remove(fmt.Sprint("b", i), "")
	}
	f.after(0, "X v X v X v X v")
}

func TestLockedVersionsOutliveTheirRule(t *testing.T) {
	f := newFixture(t, blobstore.VersioningEnabled, lifecycle.Rule{Days: 1, NoncurrentDays: 1})
	f.configure(func(c *blobstore.BucketConfig) { c.Lock = &blobstore.LockConfig{} })
	f.put("k", "free")
	f.put("k", "held", blobstore.Attributes{LegalHold: blobstore.HoldOn})
	f.put("k", "retained", blobstore.Attributes{
		Retention: blobstore.Retention{Mode: blobstore.Governance, Until: f.Blobs.Now().Add(10 * day)},
	})
	f.after(2*day, "X retained held")
	f.after(7*day, "X retained held")
	f.after(2*day, "X held")
}

func TestAbandonedUploadsAreAborted(t *testing.T) {
	f := newFixture(t, blobstore.Unversioned, lifecycle.Rule{Filter: under("tmp/"), UploadDays: 2})
	begin := func(key string) {
		u, err := f.Blobs.CreateUpload(t.Context(), f.bucket(), key, blobstore.UploadOptions{})
		f.must(err)
		_, err = f.Blobs.PutPart(t.Context(), f.bucket(), u, 1, blobstore.Content{Body: strings.NewReader("x"), Size: 1})
		f.must(err)
	}
	for range 5 {
		begin("tmp/old")
	}
	begin("other")
	f.put("tmp/object", "v")
	f.after(2*day, "v")
	begin("tmp/young")
	f.after(day, "v")
	page, err := f.Blobs.ListUploads(t.Context(), f.bucket(), blobstore.ListOptions{Limit: 10}, "")
	f.must(err)
	if len(page.Uploads) != 2 || page.Uploads[0].Key != "other" || page.Uploads[1].Key != "tmp/young" {
		t.Errorf("%d uploads are left, want other and tmp/young", len(page.Uploads))
	}
	if stored, err := f.Blobs.Stored(t.Context(), f.bucket()); err != nil || stored.Bytes != 3 {
		t.Errorf("stored: %+v, %v; want 3 bytes", stored, err)
	}
}

func TestAPassGoesOnAfterARestart(t *testing.T) {
	f := newFixture(t, blobstore.Unversioned, lifecycle.Rule{Date: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)})
	for i := range 3 * turnPages {
		f.put(fmt.Sprintf("k%02d", i), "v")
	}
	pages, stopped := 0, errors.New("stopped")
	f.betweenPages = func() error {
		if pages++; pages > turnPages {
			return stopped
		}
		return nil
	}
	if err := f.sweeper().Sweep(t.Context()); !errors.Is(err, stopped) || len(f.versions()) == 0 {
		t.Fatalf("got %v, with %d objects left; want a pass cut short", err, len(f.versions()))
	}
	f.Reopen()
	f.betweenPages = nil
	f.put("a", "behind")
	f.after(0, "behind")
	f.after(0, "behind")
	f.after(day, "")
}

func TestEveryPrefixIsReachedOverSeveralTurns(t *testing.T) {
	var rules []lifecycle.Rule
	for i := range 2 * turnPages {
		rules = append(rules, lifecycle.Rule{Filter: under(fmt.Sprint(i, "/")), Days: 1})
	}
	f := newFixture(t, blobstore.Unversioned, rules...)
	for _, r := range rules {
		f.put(r.Filter.Prefix+"k", "v")
	}
	f.put("50/k", "unruled")
	f.after(2*day, "unruled")
}

func TestDamagedRecordsHoldUpNothingElse(t *testing.T) {
	f := newFixture(t, blobstore.VersioningEnabled, lifecycle.Rule{NoncurrentDays: 1, Kept: 1, UploadDays: 1})
	for _, key := range []string{"a", "b", "c", "d"} {
		for i := range 7 {
			f.put(key, fmt.Sprint(key, i))
		}
		_, err := f.Blobs.CreateUpload(t.Context(), f.bucket(), key, blobstore.UploadOptions{})
		f.must(err)
	}
	records := func(prefix string) (keys []string) {
		f.must(f.Meta.Each(t.Context(), prefix, func(e kvstore.Entry) error {
			keys = append(keys, e.Key)
			return nil
		}))
		return keys
	}
	// They are a5 to a2, which is more than a page; b6; and the sum of c's versions.
	damaged := records(keyspace.Version)[:4]
	damaged = append(damaged, records(keyspace.Object)[1], records(keyspace.Ledger)[2], records(keyspace.Upload)[0], progressKey(f.bucket()))
	var txn kvstore.Txn
	for _, key := range damaged {
		txn.Put(key, []byte{0xff})
	}
	f.must(f.Meta.Commit(t.Context(), &txn))
	all := blobstore.ListOptions{Limit: blobstore.MaxPageSize}
	if _, err := f.Blobs.ListVersions(t.Context(), f.bucket(), all, ""); !errors.Is(err, blobstore.ErrCorrupt) {
		t.Errorf("an ordinary listing got %v", err)
	}
	f.after(3*day, "a6 a1 b5 b4 b3 b2 b1 b0 c6 c5 c4 c3 c2 c1 c0 d6 d5")
	if left := records(keyspace.Upload); len(left) != 1 {
		t.Errorf("%d uploads are left, want the damaged one", len(left))
	}
}
