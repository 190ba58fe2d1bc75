package kvstore

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func TestConditions(t *testing.T) {
	f := newFixture(t)
	f.must(f.put("dir/a", "1"))
	a, err := f.Get(t.Context(), "dir/a")
	f.must(err)
	for name, c := range map[string]struct {
		require func(*Txn)
		holds   bool
	}{
		"the right revision":  {func(t *Txn) { t.IfRevision("dir/a", a.Revision) }, true},
		"another revision":    {func(t *Txn) { t.IfRevision("dir/a", a.Revision+1) }, false},
		"absent, and it is":   {func(t *Txn) { t.IfRevision("dir/b", 0) }, true},
		"absent, and is not":  {func(t *Txn) { t.IfRevision("dir/a", 0) }, false},
		"exists, and it does": {func(t *Txn) { t.IfExists("dir/a") }, true},
		"exists, and doesn't": {func(t *Txn) { t.IfExists("dir/") }, false},
		"an empty range":      {func(t *Txn) { t.IfEmpty("dir/b") }, true},
		"a range with a key":  {func(t *Txn) { t.IfEmpty("dir/") }, false},
	} {
		var txn Txn
		txn.Put(name, nil)
		c.require(&txn)
		err := f.Commit(t.Context(), &txn)
		_, getErr := f.Get(t.Context(), name)
		if c.holds && (err != nil || getErr != nil) || !c.holds && (!errors.Is(err, ErrConflict) || !errors.Is(getErr, ErrNotFound)) {
			t.Errorf("%s: commit %v, then get %v", name, err, getErr)
		}
	}
}

func TestLimitsAreRefusedWhole(t *testing.T) {
	f := newFixture(t)
	f.must(f.put("text", "not a counter"))
	for name, spoil := range map[string]func(*Txn){
		"an empty key":  func(t *Txn) { t.Put("", nil) },
		"Badger's key":  func(t *Txn) { t.Put("!badger!head", nil) },
		"a long key":    func(t *Txn) { t.Delete(strings.Repeat("k", MaxKeyBytes+1)) },
		"a large value": func(t *Txn) { t.Put("k", make([]byte, MaxValueBytes+1)) },
		"adding text":   func(t *Txn) { t.Add("text", 1) },
		"too much": func(t *Txn) {
			for i := range MaxTxnBytes/MaxValueBytes + 1 {
				t.Put(strconv.Itoa(i), make([]byte, MaxValueBytes))
			}
		},
	} {
		var txn Txn
		txn.Put("innocent", nil)
		spoil(&txn)
		if err := f.Commit(t.Context(), &txn); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	f.want(map[string]string{"text": "not a counter"})
}

// Badger alone refuses a transaction of more than 15% of a memtable.
func TestTheLargestTransactionsCommitAndAppearAtOnce(t *testing.T) {
	f := newFixture(t)
	const keys = 120_000
	var txn Txn
	for i := range keys {
		txn.Put(fmt.Sprintf("k%06d", i), nil)
	}
	for i := range 6 {
		txn.Put(fmt.Sprint("large", i), make([]byte, MaxValueBytes))
	}
	done := make(chan error, 1)
	go func() { done <- f.Commit(t.Context(), &txn) }()
	for n := 0; n != keys+6; {
		if n = len(f.contents()); n != 0 && n != keys+6 {
			t.Fatalf("a reader saw %d entries: part of a transaction", n)
		}
	}
	f.must(<-done)
}

// hold blocks the journal, queues txns in order, and lets them go as one batch.
func (f *fixture) asOneBatch(txns ...*Txn) (errs []error, syncs int64) {
	var count atomic.Int64
	blocked, release := make(chan struct{}, 3), make(chan struct{})
	f.sim.SetHook(func(op simfs.Op, _ string) error {
		if op == simfs.Sync && count.Add(1) <= 3 {
			blocked <- struct{}{}
			<-release
		}
		return nil
	})
	defer f.sim.SetHook(nil)
	var wg sync.WaitGroup
	wg.Go(func() { _ = f.put("blocker", "") })
	<-blocked
	errs = make([]error, len(txns))
	for i, txn := range txns {
		wg.Go(func() { errs[i] = f.Commit(f.t.Context(), txn) })
		for len(f.queue) <= i {
			runtime.Gosched()
		}
	}
	close(release)
	wg.Wait()
	return errs, count.Load()/3 - 1
}

func TestWaitingCommitsShareOneSyncAndSeeEachOther(t *testing.T) {
	f := newFixture(t)
	txns := make([]*Txn, 32)
	for i := range txns {
		txns[i] = &Txn{}
		txns[i].Add("count", 1)
		if i%2 == 1 {
			txns[i].IfRevision("winner", 0)
			txns[i].Put("winner", []byte(strconv.Itoa(i)))
		}
	}
	_, syncs := f.asOneBatch(txns...)
	if got := f.contents(); syncs != 1 || got["winner"] != "1" || Counter([]byte(got["count"])) != 17 {
		t.Errorf("%d syncs, winner %q, count %d", syncs, got["winner"], Counter([]byte(got["count"])))
	}
}

// Badger's own conflicts miss a key that appears in a scanned range.
func TestAnEmptyRangeHasNoPhantoms(t *testing.T) {
	f := newFixture(t)
	f.must(f.put("old/a", ""))
	var put, dropNew, remove, dropOld Txn
	put.Put("new/a", nil)
	dropNew.IfEmpty("new/")
	remove.Delete("old/a")
	dropOld.IfEmpty("old/")
	errs, _ := f.asOneBatch(&put, &dropNew, &remove, &dropOld)
	if !slices.Equal(errs, []error{nil, ErrConflict, nil, nil}) {
		t.Errorf("outcomes %v", errs)
	}
}

func TestReadersNeitherWaitForASyncNorSeePastIt(t *testing.T) {
	f := newFixture(t)
	f.must(f.put("k", "old"))
	var seen sync.Map
	f.sim.SetHook(func(simfs.Op, string) error {
		e, _ := f.Get(t.Context(), "k")
		seen.Store(string(e.Value), true)
		return nil
	})
	f.must(f.put("k", "new"))
	f.sim.SetHook(nil)
	_, old := seen.Load("old")
	if _, early := seen.Load("new"); !old || early {
		t.Errorf("during the sync: saw old %t, saw new %t", old, early)
	}
}

func TestACursorKeepsItsMoment(t *testing.T) {
	f := newFixture(t)
	want := f.fill(20)
	f.must(f.put("l", "outside"))
	c, err := f.Scan(t.Context(), "k")
	f.must(err)
	defer c.Close()
	for key := range want {
		f.must(f.put(key, "changed"))
		f.must(f.Maintain(t.Context()))
	}
	var entries []Entry
	for c.Seek(""); c.Valid(); c.Next() {
		entries = append(entries, c.Entry())
		if e := c.Entry(); string(e.Value) != want[e.Key] {
			t.Errorf("%s = %q", e.Key, e.Value)
		}
	}
	if len(entries) != 20 || entries[0].Key != "k0000" || c.Err() != nil {
		t.Errorf("%d entries from %q, %v", len(entries), entries[0].Key, c.Err())
	}
}

func TestWatchersHearBeforeTheCommitReturns(t *testing.T) {
	f := newFixture(t)
	var heard []string
	stop := f.Watch("w/", func(key string) {
		e, _ := f.Get(t.Context(), key)
		heard = append(heard, key+"="+string(e.Value))
	})
	f.must(errors.Join(f.put("w/a", "1"), f.put("x", "2")))
	stop()
	f.must(f.put("w/b", "3"))
	if !slices.Equal(heard, []string{"w/a=1"}) {
		t.Errorf("heard %q", heard)
	}
}

func TestACacheIsNeverBehindARead(t *testing.T) {
	f := newFixture(t)
	f.must(f.put("n", "0"))
	decode := func(e Entry) (int, error) { return strconv.Atoi(string(e.Value)) }
	cache := NewCache(f.Store, "n", 8, decode)
	defer cache.Close()
	const last = 300
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			for direct := 0; direct < last; runtime.Gosched() {
				e, _ := f.Get(t.Context(), "n")
				direct, _ = decode(e)
				if cached, err := cache.Get(t.Context(), "n"); cached < direct {
					t.Errorf("read %d, and then %d from the cache (%v)", direct, cached, err)
					return
				}
			}
		})
	}
	for n := 1; n <= last; n++ {
		f.must(f.put("n", strconv.Itoa(n)))
	}
	wg.Wait()
}
