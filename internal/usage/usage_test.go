package usage

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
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
				meter.Record(bucket.Account(), Account{}, Counts{ClassB: 1, EgressBytes: 10})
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
	meter.Record(kept.Account(), Account{}, Counts{ClassA: 1, IngressBytes: 5})
	meter.Record(gone.Account(), Account{}, Operation(Free))
	meter.Record(Bucket(nil, "root"), Account{}, Operation(ClassA))
	if err := errors.Join(meter.flush(), stack.Blobs.DeleteBucket(ctx, gone)); err != nil {
		t.Fatal(err)
	}
	clock.Add(1)
	meter.Record(kept.Account(), Account{}, Counts{ClassB: 1, EgressBytes: 5})

	january := must(meter.Report(ctx, Query{Month: "2026-01"}))
	if january.Counts != (Counts{ClassA: 2, Free: 1, IngressBytes: 5}) || len(january.Buckets) != 2 || january.Buckets[0].Name != "gone" {
		t.Errorf("January: %+v", january)
	}
	february := string(must(json.Marshal(must(meter.Report(ctx, Query{Bucket: "kept"})))))
	for _, want := range []string{
		`{"month":"2026-02","stored_bytes":5,"objects":1,`, `"class_a":0,"class_b":1,"free_operations":0,"ingress_bytes":0,"egress_bytes":5,`,
		`"egress_cost":0,`, `"buckets":[{"name":"kept","owner":"root","stored_bytes":5,`,
	} {
		if !strings.Contains(february, want) {
			t.Errorf("February lacks %s:\n%s", want, february)
		}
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

func TestEachUserSeesTheirOwnAndNothingIsTotalledTwice(t *testing.T) {
	ctx, stack := t.Context(), storetest.New(t)
	meter := New(Config{Meta: stack.Meta, Blobs: stack.Blobs, Namespaces: stack.KV})
	defer meter.Close()
	ann, bob := access.Caller{User: "ann", AccessKey: "ANN"}, access.Caller{User: "bob", AccessKey: "BOB"}
	confined := access.Caller{User: "ann", AccessKey: "APP", Limits: &access.Limits{Buckets: []string{"two"}}}
	one, two := must(stack.Blobs.CreateBucket(ctx, "one", "ann")), must(stack.Blobs.CreateBucket(ctx, "two", "ann"))
	ns := must(stack.KV.Create(ctx, "cache", "=1+1", "ann"))
	meter.Record(one.Account(), Key(bob), Counts{ClassB: 1})
	meter.Record(two.Account(), Key(confined), Counts{ClassB: 2})
	meter.Record(two.Account(), Script("app"), Counts{ClassB: 4})
	meter.Record(ns.Account(), Key(ann), Counts{KVReads: 8, EgressBytes: 9})
	meter.Record(Script("app"), Account{}, Counts{ScriptRequests: 1, ScriptCPUMicros: 3000})

	for _, c := range []struct {
		caller access.Caller
		names  string
		counts Counts
	}{
		{access.Caller{Root: true}, "one two cache app ANN APP BOB", Counts{ClassB: 7, KVReads: 8, ScriptRequests: 1, ScriptCPUMicros: 3000}},
		{ann, "one two cache ANN APP", Counts{ClassB: 7, KVReads: 8}},
		{confined, "two APP", Counts{ClassB: 6}},
		{bob, "BOB", Counts{}},
		{access.Caller{}, "", Counts{}},
	} {
		r := must(meter.Report(ctx, Query{Sees: VisibleTo(c.caller)}))
		var names []string
		for _, l := range slices.Concat(r.Buckets, r.Namespaces, r.Scripts, r.Keys) {
			names = append(names, l.Name)
		}
		if got := strings.Join(names, " "); got != c.names || r.Counts != c.counts {
			t.Errorf("%+v sees %q and %+v", c.caller, got, r.Counts)
		}
	}

	var text strings.Builder
	err := must(meter.Report(ctx, Query{Daily: true})).WriteCSV(&text, true)
	if _, parsing := csv.NewReader(strings.NewReader(text.String())).ReadAll(); errors.Join(err, parsing) != nil ||
		!strings.Contains(text.String(), ",namespace,cache,'=1+1,ann,0,0,0,0,0,0,9,8,") {
		t.Errorf("%v, %v:\n%s", err, parsing, &text)
	}
}
