package pages

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

func TestRandomTransactionsMatchAModel(t *testing.T) {
	f, ctx, random := newFixture(t), t.Context(), rand.New(rand.NewPCG(8, 0))
	d := f.claim(testID(1))
	var committed, visible []byte
	for i := range byte(120) {
		first := random.Uint32N(100)
		end := first + 1 + random.Uint32N(1<<random.IntN(8))
		pages := noise(i, first, end)
		switch random.IntN(5) {
		case 0:
			d, visible = f.claim(testID(1)), committed
		case 1, 2:
			f.must(d.Stage(ctx, pages))
			visible = applied(visible, max(end, uint32(len(visible)/PageBytes)), pages...)
		default:
			size := random.Uint32N(200)
			f.must(d.Commit(ctx, Change{Pages: pages, Size: size}))
			visible = applied(visible, size, pages...)
			committed = visible
		}
		f.must(f.Maintain(ctx))
		f.want(d, visible)
	}
}

func TestAFormerOwnerCanNeitherWriteNorRead(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	change := Change{Pages: noise(1, 0, 2), Size: 2}
	wantFenced := func(d *Database) {
		t.Helper()
		_, err := d.Read(ctx, 0, 1)
		for _, err := range []error{err, d.Confirm(ctx), d.Commit(ctx, Change{Pages: noise(2, 0, 1), Size: 1})} {
			if !errors.Is(err, ErrFenced) {
				t.Errorf("got %v", err)
			}
		}
		f.must(d.Release(ctx))
	}
	old := f.claim(testID(1))
	f.must(errors.Join(old.Commit(ctx, change), old.Confirm(ctx)))
	newer := f.claim(testID(1))
	wantFenced(old)
	f.must(newer.Commit(ctx, change))

	other := Open(ctx, Config{Meta: f.meta, Log: f.log, Manual: true})
	defer other.Close()
	_, err := other.Claim(ctx, testID(1), "")
	if owned, ok := errors.AsType[*OwnedError](err); !ok || owned.Node != "first" {
		t.Fatalf("a claim from another node: %v", err)
	}
	f.must(f.meta.Release(ctx, newer.tenure.lease))
	moved, err := other.Claim(ctx, testID(1), "")
	f.must(err)
	wantFenced(newer)
	<-newer.Lost()
	f.want(moved, applied(nil, 2, change.Pages...))
	other.resign(ctx)
	<-moved.Lost()
	f.must(f.claim(testID(1)).Commit(ctx, change))
}

func TestAReleaseThatFailsIsFinishedLater(t *testing.T) {
	f := newFixture(t)
	d := f.claim(testID(1))
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if d.Release(over) == nil {
		t.Fatal("the release did not fail")
	}
	for deadline := time.Now().Add(time.Minute); f.records(owners) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the object is still kept from other nodes")
		}
	}
	select {
	case <-d.Lost():
		t.Error("the node gave up its other objects too")
	default:
	}
}

func TestAnObjectThatStoresNothingLeavesNothing(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	d, err := f.Claim(ctx, testID(1), "name")
	f.must(err)
	f.must(d.Commit(ctx, Change{Pages: noise(1, 0, 3), Size: 3, Alarm: &Alarm{Time: 5}}))
	if d = f.claim(testID(1)); d.Head() != (Head{3, Alarm{Time: 5}, "name"}) {
		t.Errorf("the head is %+v", d.Head())
	}
	f.must(errors.Join(d.Commit(ctx, Change{Alarm: &Alarm{}}), d.Release(ctx), f.claim(testID(2)).Release(ctx)))
	if n := f.records(""); n != 0 {
		t.Errorf("%d records are left", n)
	}
}

func TestAlarmsComeInOrderAndGoWithTheirNamespace(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	var d *Database
	for n, at := range []int64{300, 256, 100} {
		d = f.claim(testID(byte(n)))
		f.must(d.Commit(ctx, Change{Pages: noise(1, 0, 2), Size: 2, Alarm: &Alarm{Time: at}}))
	}
	f.must(d.Stage(ctx, noise(2, 0, 4)))
	for _, want := range []bool{true, false} {
		if swapped, err := d.SwapAlarm(ctx, Alarm{Time: 100}, Alarm{100, 280, 1}); err != nil || swapped != want {
			t.Fatalf("swapped: %t, %v", swapped, err)
		}
	}
	var due []int64
	f.must(f.Alarms(ctx, func(id ID, at int64) bool { due = append(due, int64(id.Object[0]), at); return true }))
	if want := []int64{1, 256, 2, 280, 0, 300}; !slices.Equal(due, want) {
		t.Errorf("objects and their alarms: %v, want %v", due, want)
	}
	if listed, err := f.List(ctx, 7, new(testID(0).Object), 1); err != nil || len(listed) != 1 || listed[0].ID != testID(1) {
		t.Errorf("listed %v, %v", listed, err)
	}

	neighbour := f.claim(ID{Namespace: 8})
	f.must(neighbour.Commit(ctx, Change{Pages: noise(3, 0, 1), Size: 1}))
	var txn kvstore.Txn
	Drop(&txn, 7)
	f.must(f.meta.Commit(ctx, &txn))
	written := d.Commit(ctx, Change{Size: 4})
	f.must(f.Maintain(ctx))
	if _, claimed := f.Claim(ctx, testID(0), ""); !errors.Is(written, ErrDropped) || !errors.Is(claimed, ErrDropped) {
		t.Errorf("a write: %v; a claim: %v", written, claimed)
	}
	if n := f.records(""); n != 4 {
		t.Errorf("%d records are left, not the mark of the namespace and the neighbour's three", n)
	}
}

func TestBadWritesAreRefusedAndChangeNothing(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	d := f.claim(testID(1))
	for _, c := range []Change{
		{Size: MaxPages + 1},
		{Pages: noise(1, MaxPages, MaxPages+1), Size: 1},
		{Pages: []Page{{Data: []byte("short")}}, Size: 1},
		{Alarm: &Alarm{Time: -1}},
	} {
		if err := d.Commit(ctx, c); err == nil || f.records("") != 1 {
			t.Errorf("size %d, %d pages: %v, and %d records", c.Size, len(c.Pages), err, f.records(""))
		}
	}
	f.must(d.Commit(ctx, Change{Size: 1}))
}

func TestALostRecordIsDamageAndNotAbsence(t *testing.T) {
	for _, key := range []string{pageKey(bodies, testID(1), 1), testID(1).key(heads)} {
		f, ctx := newFixture(t), t.Context()
		f.must(f.claim(testID(1)).Commit(ctx, Change{Pages: noise(1, 0, 3), Size: 3}))
		var txn kvstore.Txn
		txn.Delete(key)
		f.must(f.meta.Commit(ctx, &txn))
		d, err := f.Claim(ctx, testID(1), "")
		if err == nil {
			_, err = d.Read(ctx, 0, 3)
		}
		if !errors.Is(err, kvstore.ErrCorrupt) {
			t.Errorf("without %q: %v", key, err)
		}
	}
}
