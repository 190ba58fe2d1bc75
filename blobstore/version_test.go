package blobstore

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func (f *fixture) configure(edit func(*BucketConfig)) error {
	err := f.Configure(f.t.Context(), f.bucket, func(c *BucketConfig) error {
		edit(c)
		return nil
	})
	f.bucket, _ = f.Bucket(f.t.Context(), f.bucket.Name)
	return err
}

// modelVersion is a version in the model. A delete marker has no body.
type modelVersion struct{ id, body string }

type versionModel map[string][]modelVersion // newest first

func (m versionModel) erase(key, id string) {
	m[key] = slices.DeleteFunc(m[key], func(v modelVersion) bool { return v.id == id })
}

func (m versionModel) push(key string, v modelVersion) {
	m.erase(key, v.id)
	m[key] = slices.Insert(m[key], 0, v)
}

func (f *fixture) readVersion(key, id string) (string, error) {
	r, err := f.OpenVersion(f.t.Context(), f.bucket, key, ReadOptions{Version: id})
	if err != nil {
		return "", err
	}
	defer r.Close()
	body, err := io.ReadAll(r)
	return string(body), err
}

func (f *fixture) wantVersions(m versionModel, pageSize int) {
	f.t.Helper()
	var got, want []string
	var stored Stored
	for _, key := range slices.Sorted(maps.Keys(m)) {
		for i, v := range m[key] {
			want = append(want, fmt.Sprintf("%q %s latest=%t marker=%t", key, v.id, i == 0, v.body == ""))
			for _, id := range []string{v.id, ""}[:2-min(i, 1)] {
				body, err := f.readVersion(key, id)
				if marker, _ := errors.AsType[*MarkerError](err); body != v.body || (marker != nil) != (v.body == "") {
					f.t.Fatalf("%q version %q: %q, %v; want %q", key, id, body, err, v.body)
				}
			}
			stored.Bytes, stored.Objects = stored.Bytes+int64(len(v.body)), stored.Objects+int64(min(1, len(v.body)))
		}
	}
	for page := (&VersionListing{Truncated: true}); page.Truncated; {
		var err error
		page, err = f.ListVersions(f.t.Context(), f.bucket, ListOptions{After: page.Next, Limit: pageSize}, page.NextVersion)
		f.must(err)
		for _, v := range page.Versions {
			got = append(got, fmt.Sprintf("%q %s latest=%t marker=%t", v.Key, v.Version, v.Latest, v.DeleteMarker))
		}
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("listed %q\n  want %q", got, want)
	}
	f.wantStored(stored)
}

func TestVersionsMatchAModel(t *testing.T) {
	for seed := range uint64(4) {
		f, ctx, m := newFixture(t, 1), t.Context(), versionModel{}
		random := rand.New(rand.NewPCG(seed, 0))
		for step := range 150 {
			key := []string{"a", "a\x00", "a/b"}[random.IntN(3)]
			var some modelVersion
			if len(m[key]) > 0 {
				some = m[key][random.IntN(len(m[key]))]
			}
			switch op := random.IntN(10); {
			case op == 0 && step > 10:
				f.must(f.configure(func(c *BucketConfig) {
					c.Versioning = []Versioning{VersioningEnabled, VersioningSuspended}[random.IntN(2)]
				}))
			case op < 4:
				body := fmt.Sprint("body ", step)
				o, err := f.Put(ctx, f.bucket, key, contentOf([]byte(body)), PutOptions{})
				f.must(err)
				if (o.Version != NullVersion) != (f.bucket.Config.Versioning == VersioningEnabled) {
					t.Fatalf("version %s with versioning %q", o.Version, f.bucket.Config.Versioning)
				}
				m.push(key, modelVersion{o.Version, body})
			case op == 4 && some.body != "":
				src, err := f.OpenVersion(ctx, f.bucket, key, ReadOptions{Version: some.id})
				f.must(err)
				o, err := f.Copy(ctx, src, f.bucket, key, PutOptions{}, 0)
				f.must(errors.Join(err, src.Close()))
				m.push(key, modelVersion{o.Version, some.body})
			case op < 7:
				deleted, err := f.DeleteVersion(ctx, f.bucket, key, DeleteOptions{})
				f.must(err)
				if m.erase(key, deleted.Version); deleted.Marker {
					m.push(key, modelVersion{id: deleted.Version})
				}
			case some.id != "":
				_, err := f.DeleteVersion(ctx, f.bucket, key, DeleteOptions{Version: some.id})
				f.must(err)
				m.erase(key, some.id)
			}
			f.wantVersions(m, 1+step%4)
		}
		for key, versions := range m {
			for _, v := range versions {
				if err := f.DeleteBucket(ctx, f.bucket); !errors.Is(err, ErrBucketNotEmpty) {
					t.Fatalf("deleting a bucket with versions: %v", err)
				}
				_, err := f.DeleteVersion(ctx, f.bucket, key, DeleteOptions{Version: v.id})
				f.must(err)
			}
		}
		f.must(f.DeleteBucket(ctx, f.bucket))
		f.wantNoShards()
	}
}

func TestObjectLock(t *testing.T) {
	f, ctx := newFixture(t, 1), t.Context()
	lock := func(c *BucketConfig) { c.Lock = &LockConfig{Mode: Governance, Days: 1} }
	if err := f.configure(lock); !errors.Is(err, ErrBucketState) {
		t.Errorf("a lock without versioning: %v", err)
	}
	f.must(errors.Join(f.configure(func(c *BucketConfig) { c.Versioning = VersioningEnabled }), f.configure(lock)))
	if err := f.configure(func(c *BucketConfig) { c.Versioning = VersioningSuspended }); !errors.Is(err, ErrBucketState) {
		t.Errorf("suspending under a lock: %v", err)
	}
	week := f.now().AddDate(0, 0, 7)
	for name, c := range map[string]struct {
		Attributes
		bypassable, expires bool
	}{
		"by default": {Attributes{}, true, true},
		"compliance": {Attributes{Retention: Retention{Compliance, week}}, false, true},
		"legal hold": {Attributes{LegalHold: HoldOn}, false, false},
	} {
		f.clock = time.Now
		put := func() string {
			o, err := f.Put(ctx, f.bucket, "k", contentOf([]byte("v")), PutOptions{Attributes: c.Attributes})
			f.must(err)
			return o.Version
		}
		erase := func(version string, bypass bool) bool {
			_, err := f.DeleteVersion(ctx, f.bucket, "k", DeleteOptions{Version: version, BypassGovernance: bypass})
			if err != nil && !errors.Is(err, ErrLocked) {
				t.Fatal(err)
			}
			return err == nil
		}
		first, second := put(), put()
		_, err := f.Amend(ctx, f.bucket, "k", AmendOptions{Version: first}, func(*Object) (Attributes, error) { return Attributes{}, nil })
		if !errors.Is(err, ErrLocked) || erase(first, false) || erase(first, true) != c.bypassable {
			t.Errorf("%s: not protected as it should be (lifting it: %v)", name, err)
		}
		f.clock = func() time.Time { return week.Add(time.Second) }
		if erase(second, false) != c.expires {
			t.Errorf("%s: erasable after a week = %t", name, !c.expires)
		}
	}
}
