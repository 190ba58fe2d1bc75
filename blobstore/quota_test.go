package blobstore

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/iotest"
)

func (f *fixture) setQuota(q Quota) {
	f.must(f.Configure(f.t.Context(), f.bucket, func(c *BucketConfig) error {
		c.Quota = q
		return nil
	}))
}

func TestRacingWritersFillAQuotaExactly(t *testing.T) {
	for _, quota := range []Quota{{Bytes: 1099}, {Objects: 10}} {
		f := newFixture(t, 6)
		f.setQuota(quota)
		var writers sync.WaitGroup
		for i := range 64 {
			writers.Go(func() {
				if err := f.put(fmt.Sprint(i), noise(i, 100)); err != nil && !errors.Is(err, ErrQuota) {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		f.wantStored(Stored{Bytes: 1000, Objects: 10})
	}
}

func TestAQuotaRefusesOnlyGrowth(t *testing.T) {
	f, ctx := newFixture(t, 6), t.Context()
	f.must(f.put("old", noise(1, 100)))
	f.setQuota(Quota{Bytes: 150})
	u, err := f.CreateUpload(ctx, f.bucket, "new", UploadOptions{})
	f.must(err)
	if _, err := f.PutPart(ctx, f.bucket, u, 1, contentOf(noise(2, 51))); !errors.Is(err, ErrQuota) {
		t.Errorf("a part that does not fit: %v", err)
	}
	part, err := f.PutPart(ctx, f.bucket, u, 1, contentOf(noise(2, 50)))
	f.must(err)
	assembly, err := f.Assemble(ctx, f.bucket, "new", u.ID, []PartChoice{{Number: 1, ETag: part.ETag}})
	f.must(err)
	_, err = f.Complete(ctx, f.bucket, "new", assembly, PutOptions{})
	f.must(err)

	f.setQuota(Quota{Bytes: 10, Objects: 1})
	f.must(f.put("old", noise(3, 99)))
	if err := f.put("old", noise(4, 100)); !errors.Is(err, ErrQuota) {
		t.Errorf("a larger object: %v", err)
	}
	f.remove("new")
	f.want(map[string][]byte{"old": noise(3, 99)})
	f.wantStored(Stored{Bytes: 99, Objects: 1})
}

func TestWhatCannotFitIsRefusedUnread(t *testing.T) {
	f, ctx := newFixture(t, 6), t.Context()
	f.setQuota(Quota{Bytes: 100})
	b, err := f.Bucket(ctx, f.bucket.Name)
	f.must(err)
	u, err := f.CreateUpload(ctx, b, "k", UploadOptions{})
	f.must(err)
	for range 2 { // the second takes the room of the first
		_, err = f.PutPart(ctx, b, u, 1, contentOf(noise(1, 100)))
		f.must(err)
	}
	unread := Content{Body: iotest.ErrReader(errors.New("the body was read")), Size: 1}
	if _, err := f.PutPart(ctx, b, u, 2, unread); !errors.Is(err, ErrQuota) {
		t.Errorf("a part: %v", err)
	}
	if _, err := f.Put(ctx, b, "k", unread, PutOptions{}); !errors.Is(err, ErrQuota) {
		t.Errorf("an object: %v", err)
	}
}
