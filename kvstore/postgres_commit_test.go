//go:build e2e

package kvstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/kvstore/internal/postgres"
)

func processesShareOneHistory(t *testing.T, d database) {
	const processes, writers, each = 3, 3, 10
	var wg sync.WaitGroup
	for range processes {
		wg.Go(func() {
			f := d.open()
			for range writers {
				wg.Go(func() {
					for done := 0; done < each; {
						e, _ := f.Get(t.Context(), "swapped")
						var txn Txn
						txn.IfRevision("swapped", e.Revision)
						txn.Put("swapped", append(e.Value, 'x'))
						txn.Add("added", 1)
						if err := f.Commit(t.Context(), &txn); err == nil {
							done++
						} else if !errors.Is(err, ErrConflict) {
							t.Error(err)
							return
						}
					}
				})
			}
		})
	}
	wg.Wait()
	got := d.open().contents()
	if want := processes * writers * each; len(got["swapped"]) != want || Counter([]byte(got["added"])) != int64(want) {
		t.Errorf("%d swaps and %d adds, want %d", len(got["swapped"]), Counter([]byte(got["added"])), want)
	}
}

func aLostReplyIsUnknown(t *testing.T, d database) {
	f, link := d.openOverLink()
	f.must(f.put("k", "old"))
	w := f.witness()
	w.wantCached(t.Context(), "k", "old")
	var txn Txn
	txn.Put("k", []byte("fateful"))
	txn.Add("times", 1)
	link.loseReply.Store(true)
	wantError(t, "the commit", f.Commit(t.Context(), &txn), ErrUnknown)
	f.must(f.put("next", ""))
	w.wantCached(t.Context(), "k", "fateful")
	w.wantHeard("k times next")
	if n := Counter([]byte(f.contents()["times"])); n != 1 {
		t.Errorf("it was applied %d times", n)
	}
}

func aPausedWriterLosesTheLock(t *testing.T, d database) {
	paused, other := d.open(), d.open()
	other.must(other.put("k", "old"))
	turn, err := paused.shared.db.Begin(postgres.Position{}, postgres.Needs{Keys: [][]byte{[]byte("k")}})
	paused.must(err)
	other.must(other.put("k", "new"))
	if err := turn.Commit(nil, [][]byte{[]byte("k")}); err == nil {
		t.Error("the paused writer committed")
	}
	paused.must(paused.put("after", ""))
	other.want(map[string]string{"k": "new", "after": ""})
}

func anOverdueCommitIsRefused(t *testing.T, d database) {
	f, r := d.open(), &request{txn: new(Txn), deadline: time.Now().Add(-time.Second), done: make(chan struct{})}
	r.txn.Put("late", nil)
	f.must(f.enqueue(r))
	<-r.done
	wantError(t, "the commit", r.err, ErrUnavailable)
	f.want(f.fill(1))
}

func acquirersLeaveRoomForRenewals(t *testing.T, d database) {
	f := d.open()
	lease, err := f.Acquire(t.Context(), "node", term)
	f.must(err)
	turn, err := f.shared.db.Begin(postgres.Position{}, postgres.Needs{Bytes: math.MaxInt})
	f.must(err)
	var acquirers sync.WaitGroup
	defer acquirers.Wait()
	defer turn.Abandon()
	for i := range 6 {
		acquirers.Go(func() {
			if _, err := f.Acquire(t.Context(), fmt.Sprint(i), term); err != nil {
				t.Error(err) // as one must, to make way for the renewal
			}
		})
	}
	time.Sleep(300 * time.Millisecond)
	f.must(f.Renew(t.Context(), lease, term))
}

func aLeaderIsReplaced(t *testing.T, d database) {
	ctx, stop := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	defer wg.Wait()
	defer stop()
	terms := make(chan context.Context, 10)
	f := d.open()
	stand := func(process *fixture) {
		wg.Go(func() {
			process.Lead(ctx, "chore", func(ctx context.Context) {
				terms <- ctx
				<-ctx.Done()
			})
		})
	}
	var unfit atomic.Bool
	stand(d.openWith(PostgresConfig{Unfit: unfit.Load}))
	resigned := <-terms
	unfit.Store(true)
	<-resigned.Done()

	stand(f)
	stand(d.open())
	var txn Txn
	txn.Put("k", nil)
	first := <-terms
	f.must(f.Commit(first, &txn))
	if len(terms) > 0 {
		t.Fatal("there are two leaders")
	}
	f.pass(leadTerm)
	wantError(t, "the old leader's commit", f.Commit(context.WithoutCancel(first), &txn), ErrLeaseLost)
	<-first.Done()
	f.must(f.Commit(<-terms, &txn))
}

func aFarProcessRelays(t *testing.T, d database) {
	near := d.open()
	var failure error
	far := d.openWith(PostgresConfig{Relay: func(ctx context.Context, request []byte) ([]byte, error) {
		if failure != nil {
			return nil, failure
		}
		return near.CommitRelayed(ctx, request), nil
	}})
	w, stale := far.witness(), AsOf(t.Context(), time.Now().Add(-time.Hour))
	for _, value := range []string{"1", "2", "3"} {
		far.must(far.put("k", value))
		w.wantCached(stale, "k", value)
	}
	var txn Txn
	txn.IfRevision("k", 0)
	wantError(t, "a failed condition", far.Commit(stale, &txn), ErrConflict)
	wantError(t, "a lost lease", far.Commit(Fenced(stale, Lease{"no", "such"}), &txn), ErrLeaseLost)
	var add Txn
	add.Add("k", 1)
	if err := far.Commit(stale, &add); err == nil || !strings.Contains(err.Error(), "not a counter") {
		t.Errorf("adding to text: %v", err)
	}
	for cause, want := range map[error]error{ErrUnavailable: ErrUnavailable, io.EOF: ErrUnknown, errors.ErrUnsupported: nil} {
		failure = cause
		wantError(t, "a relay that says "+cause.Error(), far.put(cause.Error(), ""), want)
	}
	near.want(map[string]string{"k": "3", errors.ErrUnsupported.Error(): ""})

	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	far.Lead(brief, "chore", func(context.Context) { t.Error("it leads") })
}

func aDeadHostIsWaitedForOnce(t *testing.T, d database) {
	dead, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer dead.Close()
	var calls atomic.Int64
	go func() {
		for conn, err := dead.Accept(); err == nil; conn, err = dead.Accept() {
			calls.Add(1)
			defer conn.Close() // it stays open and silent
		}
	}()
	f := d.openWith(PostgresConfig{URL: d.url(at(dead), d.server)})
	f.want(f.fill(2))
	if calls.Load() != 1 {
		t.Errorf("the dead host was called %d times", calls.Load())
	}
}

func aSilentHostIsLeft(_ *testing.T, d database) {
	f, link := d.openOverLink(d.server)
	want := f.fill(2)
	f.want(want)
	link.silent.Store(true)
	want["after"] = ""
	f.must(f.put("after", ""))
	f.want(want)
}
