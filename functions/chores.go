package functions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/functions/internal/cron"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	collectEvery = 10 * time.Minute
	claimPause   = time.Second // before a minute that could not be claimed is tried again

	// A trigger that finds every runner in use has not run, so it may try again.
	busyAttempts = 10
	busyPause    = time.Second
)

// CheckCrons reports what SetCrons would refuse.
func CheckCrons(crons []string) error { return invalid(cron.Check(crons)) }

// SetCrons replaces a script's cron triggers. They belong to no version, so a
// deploy or a rollback leaves them be.
func (s *Service) SetCrons(ctx context.Context, name string, crons []string) error {
	if err := CheckCrons(crons); err != nil {
		return err
	}
	return s.catalog.SetCrons(ctx, name, slices.Compact(slices.Sorted(slices.Values(crons))))
}

// Maintain does at once, by the Config's clock, what a Manual service does not
// do by itself: it runs the cron triggers that are due, and frees unused assets
// and the storage of deleted objects.
func (s *Service) Maintain(ctx context.Context) error {
	s.scheduler.Advance(ctx, s.now())
	s.scheduler.Wait()
	return errors.Join(s.assets.Collect(ctx, s.catalog.AssetsInUse), s.databases.Collect(ctx), s.pages.Maintain(ctx))
}

// startChores starts the timers of cron triggers and assets, which all scripts
// share. In a cluster they run on one node at a time.
func (s *Service) startChores(ctx context.Context, meta *kvstore.Store, manual bool) {
	ctx, s.stopChores = context.WithCancel(context.WithoutCancel(ctx))
	s.scheduler = &cron.Scheduler{Table: s.catalog, Fire: s.fire, Log: s.log, Shared: meta.Shared()}
	s.scheduler.Advance(ctx, s.now())
	if manual {
		return
	}
	s.chores.Go(func() { meta.Lead(ctx, "cron", func(leading context.Context) { s.keepTime(ctx, leading) }) })
	s.chores.Go(func() { meta.Lead(ctx, "assets", s.keepCollecting) })
}

// keepTime fires triggers under ctx, so that those which have been claimed
// outlast the lead, and their scripts' writes are not bound by its fence.
func (s *Service) keepTime(ctx, leading context.Context) {
	if s.scheduler.Shared {
		s.scheduler.TakeOver(s.now())
	}
	for delay := time.Duration(0); pause.For(leading, delay); {
		now := s.now()
		if delay = claimPause; s.scheduler.Advance(ctx, now) {
			delay = nextPeriod(now, time.Minute).Sub(s.now())
		}
	}
}

func (s *Service) keepCollecting(ctx context.Context) {
	for now := s.now(); pause.For(ctx, nextPeriod(now, collectEvery).Sub(now)); now = s.now() {
		if err := errors.Join(s.assets.Collect(ctx, s.catalog.AssetsInUse), s.databases.Collect(ctx)); err != nil && ctx.Err() == nil {
			s.log.Warn("unused assets or files of D1 could not be freed", "error", err)
		}
	}
}

func nextPeriod(now time.Time, period time.Duration) time.Time {
	return now.Truncate(period).Add(period)
}

func (s *Service) fire(ctx context.Context, e cron.Event) error {
	for attempt := 1; ; attempt++ {
		err := s.runScheduled(ctx, e.Script, e.Cron, e.Time)
		if !errors.Is(err, invoke.ErrBusy) {
			return err
		}
		if attempt == busyAttempts || !pause.For(ctx, busyPause) {
			return fmt.Errorf("it did not run: %w", err)
		}
	}
}
