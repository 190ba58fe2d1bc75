package cron

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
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

	handover = 30 * time.Second // well over what a change of leader takes
)

// Table is where the triggers are kept.
type Table interface {
	EachCron(ctx context.Context, fn func(script, cron string)) error

	// Claim reports whether the caller is the first to ask for a minute's triggers.
	// Asking again with the same token settles a claim whose outcome was unknown.
	Claim(ctx context.Context, minute time.Time, token string) (bool, error)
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

	// Shared means that other nodes could fire the same triggers. A minute then
	// waits until it can be claimed.
	Shared bool

	last    time.Time // the latest minute dealt with
	token   string    // of the claim on the next
	running sync.WaitGroup
}

// Advance fires what has fallen due since it was last called. The first call
// only sets the clock: minutes that pass while the server is down are skipped.
// It reports false if a minute is left for the next call.
func (s *Scheduler) Advance(ctx context.Context, now time.Time) bool {
	now = now.UTC().Truncate(time.Minute)
	if s.last.IsZero() || now.Before(s.last) {
		s.last = now
	}
	if oldest := now.Add(-maxLate); s.last.Before(oldest) {
		s.last = oldest
	}
	for s.last.Before(now) {
		minute := s.last.Add(time.Minute)
		due, err := s.claim(ctx, minute)
		if err != nil && s.Shared {
			return false
		} else if err != nil && ctx.Err() == nil { // a store that takes no writes still runs its scripts
			s.Log.Warn("cron triggers could not be read or recorded", "error", err)
		}
		if s.last, s.token = minute, ""; len(due) > 0 {
			s.running.Go(func() { s.start(ctx, due) })
		}
	}
	return true
}

// TakeOver readies the scheduler to follow another node's, which may have
// stopped just short of a minute.
func (s *Scheduler) TakeOver(now time.Time) {
	s.last = now.Add(-handover).UTC().Truncate(time.Minute)
}

// Wait returns once every event that was fired has ended.
func (s *Scheduler) Wait() { s.running.Wait() }

func (s *Scheduler) claim(ctx context.Context, minute time.Time) (due []Event, err error) {
	err = s.Table.EachCron(ctx, func(script, cron string) {
		if schedule, err := Parse(cron); err == nil && schedule.Includes(minute) {
			due = append(due, Event{script, cron, minute})
		}
	})
	if len(due) == 0 || err != nil && s.Shared {
		return nil, err
	}
	s.token = cmp.Or(s.token, rand.Text())
	first, claimErr := s.Table.Claim(ctx, minute, s.token)
	if claimErr == nil && !first {
		return nil, err
	}
	return due, errors.Join(err, claimErr)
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
