package functions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/functions/internal/cron"
	"github.com/ledgestore/ledge/internal/invoke"
)

const (
	collectEvery = 10 * time.Minute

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

// startChores starts the timers of cron triggers and assets, which all scripts share.
func (s *Service) startChores(ctx context.Context, manual bool) {
	ctx, s.stopChores = context.WithCancel(context.WithoutCancel(ctx))
	s.scheduler = &cron.Scheduler{Table: s.catalog, Fire: s.fire, Log: s.log}
	s.scheduler.Advance(ctx, s.now())
	if manual {
		return
	}
	s.every(ctx, time.Minute, func() { s.scheduler.Advance(ctx, s.now()) })
	s.every(ctx, collectEvery, func() {
		if err := errors.Join(s.assets.Collect(ctx, s.catalog.AssetsInUse), s.databases.Collect(ctx)); err != nil && ctx.Err() == nil {
			s.log.Warn("unused assets or files of D1 could not be freed", "error", err)
		}
	})
}

// every calls chore as each period of the clock begins.
func (s *Service) every(ctx context.Context, period time.Duration, chore func()) {
	s.chores.Go(func() {
		for now := s.now(); sleep(ctx, now.Truncate(period).Add(period).Sub(now)); now = s.now() {
			chore()
		}
	})
}

func (s *Service) fire(ctx context.Context, e cron.Event) error {
	for attempt := 1; ; attempt++ {
		err := s.RunScheduled(ctx, e.Script, e.Cron, e.Time)
		if !errors.Is(err, invoke.ErrBusy) {
			return err
		}
		if attempt == busyAttempts || !sleep(ctx, busyPause) {
			return fmt.Errorf("it did not run: %w", err)
		}
	}
}

// sleep reports whether ctx outlasted d.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
