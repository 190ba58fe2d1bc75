package usage

import (
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestCountsAreExactThroughFlushesAndARestart(t *testing.T) {
	stack := storetest.New(t)
	bucket := must(stack.Blobs.CreateBucket(t.Context(), "photos", "root"))
	now := func() time.Time { return time.Date(2026, 3, 4, 5, 0, 0, 0, time.UTC) }
	meter := New(Config{Meta: stack.Meta, Blobs: stack.Blobs, Now: now})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for i := range 1000 {
				meter.Add(bucket, Counts{ClassB: 1, EgressBytes: 10})
				if i%400 == 0 {
					if err := meter.flush(); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	group.Wait()
	want := Counts{ClassB: 8000, EgressBytes: 80000}
	if got := must(meter.Report(t.Context(), Query{})).Counts; got != want {
		t.Errorf("before the last flush: %+v", got)
	}
	if err := meter.Close(); err != nil {
		t.Fatal(err)
	}
	stack.Reopen()
	meter = New(Config{Meta: stack.Meta, Blobs: stack.Blobs, Now: now})
	defer meter.Close()
	if got := must(meter.Report(t.Context(), Query{})).Counts; got != want {
		t.Errorf("after a restart: %+v", got)
	}
}

func TestReportSelectsAMonthAndABucket(t *testing.T) {
	ctx, stack := t.Context(), storetest.New(t)
	var clock atomic.Int64
	clock.Store(time.Date(2026, 1, 31, 23, 59, 59, 0, time.UTC).Unix())
	ahead := time.FixedZone("", 5*60*60)
	meter := New(Config{Meta: stack.Meta, Blobs: stack.Blobs, Now: func() time.Time { return time.Unix(clock.Load(), 0).In(ahead) }})
	defer meter.Close()
	kept, gone := must(stack.Blobs.CreateBucket(ctx, "kept", "root")), must(stack.Blobs.CreateBucket(ctx, "gone", "root"))
	must(stack.Blobs.Put(ctx, kept, "k", blobstore.Content{Body: strings.NewReader("hello"), Size: 5}, blobstore.PutOptions{}))
	meter.Add(kept, Counts{ClassA: 1, IngressBytes: 5})
	meter.Add(gone, Operation(Free))
	meter.Add(nil, Operation(ClassA))
	if err := errors.Join(meter.flush(), stack.Blobs.DeleteBucket(ctx, gone)); err != nil {
		t.Fatal(err)
	}
	clock.Add(1)
	meter.Add(kept, Counts{ClassB: 1, EgressBytes: 5})

	january := must(meter.Report(ctx, Query{Month: "2026-01"}))
	if january.Counts != (Counts{ClassA: 2, Free: 1, IngressBytes: 5}) || len(january.Buckets) != 2 || january.Buckets[0].Bucket != "gone" {
		t.Errorf("January: %+v", january)
	}
	const line = `"stored_bytes":5,"objects":1,"class_a":0,"class_b":1,"free_operations":0,"ingress_bytes":0,"egress_bytes":5,"egress_cost":0`
	got := string(must(json.Marshal(must(meter.Report(ctx, Query{Bucket: "kept"})))))
	if want := `{"month":"2026-02",` + line + `,"buckets":[{"bucket":"kept",` + line + `}]}`; got != want {
		t.Errorf("February:\n got %s\nwant %s", got, want)
	}
	if _, err := meter.Report(ctx, Query{Bucket: "gone"}); !errors.Is(err, blobstore.ErrNoBucket) {
		t.Errorf("a bucket with no use and no existence: %v", err)
	}
	for _, month := range []string{"2026", "2026-1", "2026-13", "2026-01-31"} {
		if _, err := meter.Report(ctx, Query{Month: month}); !errors.Is(err, ErrMonth) {
			t.Errorf("month %q: %v", month, err)
		}
	}
}
