package kvstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// runContract tests the promises that every engine keeps, each on an empty store.
func runContract(t *testing.T, open func(*testing.T) *fixture) {
	for _, test := range []func(*testing.T, *fixture){
		conditions,
		limitsAreRefusedWhole,
		theLargestTransactionsCommitAndAppearAtOnce,
		waitingCommitsShareABatchAndSeeEachOther,
		anEmptyRangeHasNoPhantoms,
		aCursorKeepsItsMoment,
		watchersHearBeforeTheCommitReturns,
		aCacheIsNeverBehindARead,
		countersAreBoundedAndTracked,
		cursorsKeepByteOrderAcrossPages,
		aMomentAndTheStatsAddUp,
		aLeaderIsFenced,
		aLeaseThatRunsOutCommitsNothing,
		aReleasedLeaseCommitsNothing,
	} {
		name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
		t.Run(name[strings.LastIndex(name, ".")+1:], func(t *testing.T) {
			t.Parallel()
			test(t, open(t))
		})
	}
}

func TestContract(t *testing.T) { runContract(t, newFixture) }

func conditions(t *testing.T, f *fixture) {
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

func limitsAreRefusedWhole(t *testing.T, f *fixture) {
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
func theLargestTransactionsCommitAndAppearAtOnce(t *testing.T, f *fixture) {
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

// gated is an engine that makes its next batch wait.
type gated struct {
	engine
	once             sync.Once
	blocked, proceed chan struct{}
}

func (g *gated) commit(requests []*request) error {
	g.once.Do(func() {
		close(g.blocked)
		<-g.proceed
	})
	return g.engine.commit(requests)
}

// asOneBatch holds the committer up, queues txns in order, and lets them go.
func (f *fixture) asOneBatch(txns ...*Txn) []error {
	gate := &gated{engine: f.engine, blocked: make(chan struct{}), proceed: make(chan struct{})}
	f.engine = gate
	defer func() { f.engine = gate.engine }()
	var wg sync.WaitGroup
	var blocker Txn
	blocker.IfRevision("blocker", 0)
	wg.Go(func() { _ = f.Commit(f.t.Context(), &blocker) })
	<-gate.blocked
	errs := make([]error, len(txns))
	for i, txn := range txns {
		wg.Go(func() { errs[i] = f.Commit(f.t.Context(), txn) })
		for len(f.queue) <= i {
			runtime.Gosched()
		}
	}
	close(gate.proceed)
	wg.Wait()
	return errs
}

func waitingCommitsShareABatchAndSeeEachOther(t *testing.T, f *fixture) {
	txns := make([]*Txn, 32)
	for i := range txns {
		txns[i] = &Txn{}
		txns[i].Add("count", 1)
		if i%2 == 1 {
			txns[i].IfRevision("winner", 0)
			txns[i].Put("winner", []byte(strconv.Itoa(i)))
		}
	}
	f.asOneBatch(txns...)
	if got, batches := f.contents(), f.Stats().Batches; batches != 1 || got["winner"] != "1" || Counter([]byte(got["count"])) != 17 {
		t.Errorf("%d batches, winner %q, count %d", batches, got["winner"], Counter([]byte(got["count"])))
	}
}

// Badger's own conflicts miss a key that appears in a scanned range.
func anEmptyRangeHasNoPhantoms(t *testing.T, f *fixture) {
	f.must(f.put("old/a", ""))
	var put, dropNew, remove, dropOld Txn
	put.Put("new/a", nil)
	dropNew.IfEmpty("new/")
	remove.Delete("old/a")
	dropOld.IfEmpty("old/")
	errs := f.asOneBatch(&put, &dropNew, &remove, &dropOld)
	if !slices.Equal(errs, []error{nil, ErrConflict, nil, nil}) {
		t.Errorf("outcomes %v", errs)
	}
}

func aCursorKeepsItsMoment(t *testing.T, f *fixture) {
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

func watchersHearBeforeTheCommitReturns(t *testing.T, f *fixture) {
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

func aCacheIsNeverBehindARead(t *testing.T, f *fixture) {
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

func countersAreBoundedAndTracked(t *testing.T, f *fixture) {
	for at, want := range []error{nil, nil, ErrConflict} {
		var txn Txn
		txn.IfAtMost("total", 5)
		txn.Add("total", 5)
		txn.Track("total", "course", int64(10*at))
		if err := f.Commit(t.Context(), &txn); !errors.Is(err, want) {
			t.Fatalf("step %d: %v", at, err)
		}
	}
	course, err := DecodeCourse([]byte(f.contents()["course"]))
	if err != nil || course.Peak != 10 || course.Integral(20).Int64() != 5*10+10*10 {
		t.Errorf("the course is %+v, %v", course, err)
	}
}

func cursorsKeepByteOrderAcrossPages(t *testing.T, f *fixture) {
	longest := make([]byte, MaxKeyBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(longest) // which no database can compress
	longest[0] = 'k'
	keys := []string{"k", "k\x00", "k\x00\x00", "kZ", "ka", "k\xff", "k\xff\xff", string(longest)}
	for i := range 1500 {
		keys = append(keys, fmt.Sprintf("k%04d", i))
	}
	slices.Sort(keys)
	var txn Txn
	for _, key := range append([]string{"j", "l", "\xff\xff"}, keys...) {
		txn.Put(key, nil)
	}
	for _, key := range keys[4:12] {
		txn.Put(key, make([]byte, MaxValueBytes))
	}
	f.must(f.Commit(t.Context(), &txn))
	c, err := f.Scan(t.Context(), "k")
	f.must(err)
	f.must(f.put("l2", "too late"))
	beside := map[string]*Cursor{"l": c.Beside("l"), "\xff\xff": c.Beside("\xff")}

	rest := func(c *Cursor, from string) (found []string) {
		for c.Seek(from); c.Valid(); c.Next() {
			found = append(found, string(c.Key()))
		}
		f.must(c.Err())
		return found
	}
	for _, from := range []string{"k1400", "", "k0700x", "k\xff", "k\xff\xff\xff", "m", "k0010"} {
		i, _ := slices.BinarySearch(keys, from)
		if found := rest(c, from); !slices.Equal(found, keys[i:]) {
			t.Errorf("from %q: %d keys, want %d", from, len(found), len(keys)-i)
		}
	}
	c.Close()
	for want, other := range beside {
		if found := rest(other, ""); !slices.Equal(found, []string{want}) {
			t.Errorf("beside it: %q, want %q", found, want)
		}
		other.Close()
	}
}

func aMomentAndTheStatsAddUp(t *testing.T, f *fixture) {
	want := f.fill(5)
	f.must(errors.Join(f.put("k0000", strings.Repeat("long", 5000)), f.put("k0000", want["k0000"]), f.put("gone", strings.Repeat("long", 5000))))
	var txn Txn
	txn.Delete("gone")
	txn.Delete("never there")
	f.must(f.Commit(t.Context(), &txn))
	moment, err := f.Moment(t.Context())
	f.must(err)
	defer moment.Close()
	stats := f.Stats()
	f.must(f.put("later", ""))

	got := map[string]string{}
	f.must(moment.Each(t.Context(), func(e Entry) error {
		got[e.Key] = string(e.Value)
		return nil
	}))
	if !maps.Equal(got, want) || stats.Pairs != 5 || stats.Batches != 9 {
		t.Errorf("the moment holds %q, with %+v", got, stats)
	}
	if mended, err := f.Scrub(t.Context()); mended != 0 || err != nil {
		t.Errorf("a scrub mended %d: %v", mended, err)
	}
}

func aLeaderIsFenced(t *testing.T, f *fixture) {
	lease, err := f.Acquire(t.Context(), "outer", time.Minute)
	f.must(err)
	var txn Txn
	txn.Add("led", 1)
	f.Lead(Fenced(t.Context(), lease), "chore", func(ctx context.Context) {
		f.must(errors.Join(f.Commit(ctx, &txn), f.Release(ctx, lease)))
		if err := f.Commit(ctx, &txn); !errors.Is(err, ErrLeaseLost) {
			t.Errorf("a commit under the released lease: %v", err)
		}
	})
	f.must(f.Commit(t.Context(), &txn))
	if n := Counter([]byte(f.contents()["led"])); n != 2 {
		t.Errorf("%d commits took effect", n)
	}
}
