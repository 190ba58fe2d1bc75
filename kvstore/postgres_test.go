//go:build e2e

package kvstore

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/pgtest"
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
		"a dead host is waited for once":                  aDeadHostIsWaitedForOnce,
		"a silent host is left for one that takes writes": aSilentHostIsLeft,
		"a commit that has waited too long is refused":    anOverdueCommitIsRefused,
		"waiting for leases does not hold up a renewal":   acquirersLeaveRoomForRenewals,
		"backups leave connections for listings":          momentsLeaveRoomForScans,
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

func momentsLeaveRoomForScans(t *testing.T, d database) {
	f := d.open()
	want := f.fill(2)
	for range 2 {
		var open []*Moment
		for range maxMoments {
			m, err := f.Moment(t.Context())
			f.must(err)
			open = append(open, m)
		}
		_, err := f.Moment(t.Context())
		f.want(want)
		for _, m := range open {
			m.Close()
		}
		wantError(t, "one moment too many", err, ErrUnavailable)
	}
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
