package cron

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

// sharedTable has one trigger. While it has a fault its claims fail, an unknown one after taking effect.
type sharedTable struct {
	everyMinute
	claimed time.Time
	token   string
	fault   error
}

func (s *sharedTable) Claim(_ context.Context, minute time.Time, token string) (bool, error) {
	first := minute.After(s.claimed) || minute.Equal(s.claimed) && token == s.token
	if first && (s.fault == nil || s.fault == kvstore.ErrUnknown) { //nolint:errorlint // the test's own value
		s.claimed, s.token = minute, token
	}
	return first && s.fault == nil, s.fault
}

func TestEachMinuteFiresOnceThroughFaultsAndHandovers(t *testing.T) {
	table, start := &sharedTable{everyMinute: 1}, time.Date(2026, 3, 4, 5, 0, 0, 0, time.UTC)
	var fired []int
	nodes := make([]Scheduler, 2)
	for i := range nodes {
		s := &nodes[i]
		s.Table, s.Shared, s.Log = table, true, slog.New(slog.DiscardHandler)
		s.Fire = func(_ context.Context, e Event) error {
			fired = append(fired, e.Time.Minute())
			return nil
		}
	}
	leader, errNeverLanded := -1, fmt.Errorf("%w, and lost", kvstore.ErrUnknown)
	for _, step := range []struct {
		node, second int
		fault        error
	}{
		{0, 40, nil},
		{0, 60, kvstore.ErrUnavailable},
		{0, 61, nil},
		{1, 65, nil}, // the last leader had fired this minute
		{1, 120, kvstore.ErrUnknown},
		{1, 121, nil},
		{0, 187, nil}, // nobody led as this minute began
		{0, 240, errNeverLanded},
		{1, 246, nil},
		{0, 247, nil}, // the doubt is settled against it
	} {
		s, now := &nodes[step.node], start.Add(time.Duration(step.second)*time.Second)
		if table.fault = step.fault; leader != step.node {
			leader = step.node
			s.TakeOver(now)
		}
		if done := s.Advance(t.Context(), now); done != (step.fault == nil) {
			t.Errorf("at %d s, Advance reported %t", step.second, done)
		}
		s.Wait()
	}
	if !slices.Equal(fired, []int{1, 2, 3, 4}) {
		t.Errorf("fired the minutes %v", fired)
	}
}
