//go:build e2e

package kvstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/pgtest"
	"github.com/ledgestore/ledge/kvstore/internal/postgres"
)

func TestPostgres(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "fsync=off")
	t.Run("contract", func(t *testing.T) {
		runContract(t, func(t *testing.T) *fixture { return newDatabase(t, server).open() })
	})
	for name, test := range map[string]func(*testing.T, database){
		"processes that start together share one history": processesShareOneHistory,
		"a cache is never behind another process":         aCacheIsNeverBehindAnotherProcess,
		"the feed misses nothing across an outage":        theFeedMissesNothing,
		"a trimmed or damaged feed is a gap":              aBrokenFeedIsAGap,
		"a lost reply is an unknown commit":               aLostReplyIsUnknown,
		"a paused writer loses the lock":                  aPausedWriterLosesTheLock,
		"a leader that loses its lease is replaced":       aLeaderIsReplaced,
		"a far process relays and reads its own writes":   aFarProcessRelays,
		"a damaged row is an error":                       aDamagedRowIsAnError,
		"a copy is all or nothing":                        aCopyIsAllOrNothing,
		"a refusal names its cause and no password":       aRefusalNamesItsCause,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newDatabase(t, server))
		})
	}
}

func wantError(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) || errors.Is(err, ErrUnknown) != errors.Is(want, ErrUnknown) {
		t.Fatalf("%s: %v, want %v", what, err, want)
	}
}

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

func aCacheIsNeverBehindAnotherProcess(t *testing.T, d database) {
	writer, w := d.open(), d.open().witness()
	w.wantCached(t.Context(), "n", "")
	const last = 100
	var acknowledged atomic.Int64
	var readers sync.WaitGroup
	defer readers.Wait()
	defer acknowledged.Store(-1)
	for range 3 {
		readers.Go(func() {
			for floor := acknowledged.Load(); floor >= 0; floor = acknowledged.Load() {
				value, err := w.cache.Get(AsOf(t.Context(), time.Now()), "n")
				if n, _ := strconv.ParseInt(value, 10, 64); n < floor {
					t.Errorf("read %q (%v) after %d was acknowledged", value, err, floor)
					return
				}
			}
		})
	}
	for n := range int64(last) {
		writer.must(writer.put("n", fmt.Sprint(n)))
		acknowledged.Store(n)
	}
	w.wantHeard(strings.TrimSpace(strings.Repeat("n ", last)))
}

func theFeedMissesNothing(t *testing.T, d database) {
	ctx, writer := t.Context(), d.open()
	writer.must(writer.put("a", "old"))
	reader, link := d.openOverLink()
	w, earlier := reader.witness(), AsOf(ctx, time.Now())
	w.wantCached(ctx, "a", "old")
	w.wantCached(ctx, "b", "")

	link.down.Store(true)
	writer.must(errors.Join(writer.put("a", "new"), writer.put("b", "new")))
	w.wantCached(earlier, "a", "old")
	w.wantCached(earlier, "b", "")
	_, err := w.cache.Get(AsOf(earlier, time.Time{}), "a")
	wantError(t, "a hit while cut off", err, ErrUnavailable)
	wantError(t, "a commit while cut off", reader.put("c", ""), ErrUnavailable)

	link.down.Store(false)
	eventually(t, "the poll brings the news", func() bool {
		value, _ := w.cache.Get(earlier, "a")
		return value == "new"
	})
	w.wantCached(earlier, "b", "new")
	w.wantHeard("a b")
}

func aBrokenFeedIsAGap(t *testing.T, d database) {
	ctx, writer := t.Context(), d.open()
	reader, link := d.openOverLink()
	w := reader.witness()
	for how, spoil := range map[string]func(){
		"trimmed": func() { writer.must(errors.Join(writer.Maintain(ctx), writer.Maintain(ctx))) },
		"damaged": func() { d.query(`UPDATE ledge_changes SET entry = '\x00'`) },
	} {
		writer.must(writer.put("a", "old"))
		w.wantCached(ctx, "a", "old")
		w.wantHeard("a")
		link.down.Store(true)
		writer.must(errors.Join(writer.put("a", how), writer.put("b", "")))
		spoil()
		link.down.Store(false)
		eventually(t, "it is back", func() bool { return reader.Sync(ctx) == nil })
		w.wantCached(ctx, "a", how)
		w.wantHeard("gap")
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

func aLeaderIsReplaced(t *testing.T, d database) {
	ctx, stop := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	defer wg.Wait()
	defer stop()
	terms := make(chan context.Context, 10)
	f := d.open()
	for _, process := range []*fixture{f, d.open()} {
		wg.Go(func() {
			process.Lead(ctx, "chore", func(ctx context.Context) {
				terms <- ctx
				<-ctx.Done()
			})
		})
	}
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

func aDamagedRowIsAnError(t *testing.T, d database) {
	f := d.open()
	f.fill(3)
	d.query(`UPDATE ledge_pairs SET value = 'rotten' WHERE key = 'k0001'`)
	_, err := f.Get(t.Context(), "k0001")
	wantError(t, "a get", err, ErrCorrupt)
	wantError(t, "a scan", f.Each(t.Context(), "k", func(Entry) error { return nil }), ErrCorrupt)
	var txn Txn
	txn.IfAtMost("k0001", 0)
	wantError(t, "a condition", f.Commit(t.Context(), &txn), ErrCorrupt)

	d.query(`DELETE FROM ledge_pairs WHERE key = 'k0001'`)
	_, err = f.Scrub(t.Context())
	wantError(t, "a scrub with a row missing", err, ErrCorrupt)
}

func aCopyIsAllOrNothing(t *testing.T, d database) {
	source, f, w := newFixture(t), d.open(), d.open().witness()
	for _, key := range []string{"large1", "large2", "large3"} {
		source.must(source.put(key, strings.Repeat("v", MaxValueBytes)))
	}
	source.fill(30)
	w.wantCached(t.Context(), "k0007", "")

	d.query(`ALTER TABLE ledge_pairs ADD CONSTRAINT refusal CHECK (key <> 'large3')`)
	wantError(t, "a copy that fails late", f.CopyFrom(t.Context(), source.Store), ErrUnavailable)
	f.want(nil)
	d.query(`ALTER TABLE ledge_pairs DROP CONSTRAINT refusal`)

	f.must(f.CopyFrom(t.Context(), source.Store))
	f.want(source.contents())
	before, err := source.Get(t.Context(), "k0007")
	f.must(err)
	w.wantCached(t.Context(), "k0007", string(before.Value))
	var txn Txn
	txn.IfRevision("k0007", before.Revision)
	txn.Put("k0007", nil)
	f.must(f.Commit(t.Context(), &txn))
	if got, want := f.Stats().Batches, source.Stats().Batches+1; got != want {
		t.Errorf("the next revision is %d, want %d", got, want)
	}
	wantError(t, "a second copy", f.CopyFrom(t.Context(), source.Store), ErrConflict)
}

func aRefusalNamesItsCause(t *testing.T, d database) {
	d.open()
	d.query(`UPDATE ledge_store SET format = 2`)
	url := d.url(d.server)
	for url, want := range map[string]string{
		url: "format 2",
		strings.Replace(url, pgtest.Password, "wrong-p4ssword", 1):     "password authentication failed",
		strings.Replace(url, "/postgres?", "/nowhere?", 1):             `"nowhere" does not exist`,
		strings.Replace(url, "sslmode=disable", "sslmode=p4ssword", 1): "not valid",
		strings.Replace(url, pgtest.Password, "%p4ssword", 1):          "percent-encoded",
	} {
		_, err := OpenPostgres(t.Context(), PostgresConfig{URL: url, Log: slog.New(slog.DiscardHandler)})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "p4ssword") {
			t.Errorf("want %q: %v", want, err)
		}
	}
}
