//go:build e2e

package kvstore

import (
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ledgestore/ledge/internal/pgtest"
)

func TestPostgresPromotionLosesNoAcknowledgedCommit(t *testing.T) {
	t.Parallel()
	d := newDatabase(t, pgtest.Start(t, "fsync=off", "synchronous_commit=off"))
	warned := func() bool {
		var log strings.Builder
		store, err := OpenPostgres(t.Context(), PostgresConfig{URL: d.url(d.server), Log: slog.New(slog.NewTextHandler(&log, nil))})
		if err != nil || store.Close() != nil {
			t.Fatal(err)
		}
		return strings.Contains(log.String(), "no synchronous standby")
	}
	if !warned() {
		t.Error("no warning without a standby")
	}
	standby := d.server.StartStandby()
	if warned() {
		t.Error("a warning with a standby")
	}
	f := d.openWith(PostgresConfig{URL: d.url(standby, d.server)})
	var gaps, commits atomic.Int64
	f.WatchGaps(func() { gaps.Add(1) })
	lease, err := f.Acquire(t.Context(), "node", term)
	f.must(err)

	var acknowledged sync.Map
	var stopped atomic.Bool
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stopped.Store(true)
	for writer := range 3 {
		writers.Go(func() {
			for i := 0; !stopped.Load(); i++ {
				if key := fmt.Sprint(writer, "/", i); f.putUnder(lease, key) == nil {
					acknowledged.Store(key, nil)
					commits.Add(1)
				}
			}
		})
	}
	flow := func() {
		goal := commits.Load() + 50
		eventually(t, "commits flow", func() bool { return commits.Load() >= goal })
	}
	flow()
	d.server.Kill()
	standby.Promote()
	flow()
	stopped.Store(true)
	writers.Wait()

	found := f.contents()
	for key := range acknowledged.Range {
		if _, ok := found[key.(string)]; !ok {
			t.Errorf("%s was acknowledged and lost", key)
		}
	}
	if _, err := f.Scrub(t.Context()); err != nil || gaps.Load() > 0 {
		t.Errorf("%d gaps, and a scrub says %v", gaps.Load(), err)
	}
}

func TestPostgresThatGoesBackServesNoStaleCache(t *testing.T) {
	t.Parallel()
	ctx, d := t.Context(), newDatabase(t, pgtest.Start(t, "fsync=off"))
	standby := d.server.StartStandby()
	f := d.openWith(PostgresConfig{URL: d.url(d.server, standby)})
	f.must(f.put("k", "replicated"))
	w := f.witness()

	standby.Kill()
	outcome := make(chan error, 1)
	go func() { outcome <- f.put("k", "fleeting") }()
	eventually(t, "the commit waits for the standby", func() bool {
		return d.query("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") == "t"
	})
	wantError(t, "a commit that stopped waiting", <-outcome, ErrUnknown)
	w.wantCached(ctx, "k", "fleeting")
	w.wantHeard("k")

	d.server.Kill()
	standby.Restart()
	standby.Promote()
	eventually(t, "the standby answers", func() bool { return f.Sync(ctx) == nil })
	w.wantCached(ctx, "k", "replicated")
	w.wantHeard("gap")
	f.must(f.put("k", "next"))
	w.wantCached(ctx, "k", "next")
}
