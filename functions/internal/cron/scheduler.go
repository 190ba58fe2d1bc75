package cron

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const (
	// A minute's triggers start a few at a time, or a thousand scripts would
	// want a runner each. One that is slow gives up its turn and carries on.
	starters = 16
	turn     = 500 * time.Millisecond

	// maxLate is how far behind a stalled server, or a clock set forward, is made up for.
	maxLate = 5 * time.Minute
)

// Table is where the triggers are kept.
type Table interface {
	EachCron(ctx context.Context, fn func(script, cron string)) error

	// Claim reports whether the caller is the first to ask for a minute's triggers.
	Claim(ctx context.Context, minute time.Time) (bool, error)
}

// Event is one firing of a trigger.
type Event struct {
	Script, Cron string
	Time         time.Time
}

// Scheduler fires triggers. It reads them afresh each minute, and so holds nothing for a script.
type Scheduler struct {
	Table Table
	Fire  func(context.Context, Event) error
	Log   *slog.Logger

	last    time.Time // the latest minute dealt with
	running sync.WaitGroup
}

// Advance fires what has fallen due since it was last called. The first call
// only sets the clock: minutes that pass while the server is down are skipped.
func (s *Scheduler) Advance(ctx context.Context, now time.Time) {
	now = now.UTC().Truncate(time.Minute)
	if s.last.IsZero() || now.Before(s.last) {
		s.last = now
	}
	if oldest := now.Add(-maxLate); s.last.Before(oldest) {
		s.last = oldest
	}
	for s.last.Before(now) {
		s.last = s.last.Add(time.Minute)
		if due := s.claim(ctx, s.last); len(due) > 0 {
			s.running.Go(func() { s.start(ctx, due) })
		}
	}
}

// Wait returns once every event that was fired has ended.
func (s *Scheduler) Wait() { s.running.Wait() }

func (s *Scheduler) claim(ctx context.Context, minute time.Time) (due []Event) {
	err := s.Table.EachCron(ctx, func(script, cron string) {
		if schedule, err := Parse(cron); err == nil && schedule.Includes(minute) {
			due = append(due, Event{script, cron, minute})
		}
	})
	if err != nil && ctx.Err() == nil {
		s.Log.Error("cron triggers could not be read", "error", err)
	}
	if len(due) == 0 {
		return nil
	}
	// A store that takes no writes still runs its scripts.
	if first, err := s.Table.Claim(ctx, minute); err == nil && !first {
		return nil
	}
	return due
}

func (s *Scheduler) start(ctx context.Context, due []Event) {
	turns := make(chan struct{}, starters)
	for _, event := range due {
		select {
		case turns <- struct{}{}:
		case <-ctx.Done():
			return
		}
		s.running.Go(func() {
			yield := sync.OnceFunc(func() { <-turns })
			defer yield()
			defer time.AfterFunc(turn, yield).Stop()
			if err := s.Fire(ctx, event); err != nil && ctx.Err() == nil {
				s.Log.Warn("cron trigger failed", "script", event.Script, "cron", event.Cron, "error", err)
			}
		})
	}
}
