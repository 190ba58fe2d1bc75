package cron

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestNextMinutes(t *testing.T) {
	start := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC) // a Thursday
	for expression, want := range map[string]string{
		"* * * * *":            "01-01 00:00, 01-01 00:01, 01-01 00:02",
		"*/25 * * * *":         "01-01 00:00, 01-01 00:25, 01-01 00:50",
		"50/7 3 * * *":         "01-01 03:50, 01-01 03:57, 01-02 03:50",
		"1,10-20/10 0 * * *":   "01-01 00:01, 01-01 00:10, 01-01 00:20",
		"0 23-1 2 * *":         "01-02 00:00, 01-02 01:00, 01-02 23:00",
		"0 17 * * 1":           "01-04 17:00, 01-11 17:00, 01-18 17:00",
		"10 7 * * mon-fri":     "01-01 07:10, 01-02 07:10, 01-05 07:10",
		"0 0 * * FRI-SUN":      "01-02 00:00, 01-03 00:00, 01-04 00:00",
		"0 0 13 * FRI":         "01-02 00:00, 01-09 00:00, 01-13 00:00",
		"0 0 1 NOV-jan *":      "01-01 00:00, 11-01 00:00, 12-01 00:00",
		"0 0 L * *":            "01-31 00:00, 02-28 00:00, 03-31 00:00",
		"0 0 L-30 * *":         "01-01 00:00, 03-01 00:00, 05-01 00:00",
		"59 23 LW 1,5,6 *":     "01-30 23:59, 05-29 23:59, 06-30 23:59",
		"0 0 1W 2,8,9 *":       "02-02 00:00, 08-03 00:00, 09-01 00:00",
		"0 0 31W * *":          "01-30 00:00, 03-31 00:00, 05-29 00:00",
		"0 18 * * 6L":          "01-30 18:00, 02-27 18:00, 03-27 18:00",
		" 0  0 * *\tTHU#5\r\n": "01-29 00:00, 04-30 00:00, 07-30 00:00",
	} {
		s, err := Parse(expression)
		var got []string
		for at := start; err == nil && len(got) < 3 && at.Year() == start.Year(); at = at.Add(time.Minute) {
			if s.Includes(at) {
				got = append(got, at.Format("01-02 15:04"))
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q: got %q (%v), want %s", expression, got, err, want)
		}
	}
}

func TestRefusalsNameTheField(t *testing.T) {
	for expression, want := range map[string]string{
		"":                       "has 0 fields",
		"@daily":                 "has 1 fields",
		"0 * * * * *":            "has 6 fields",
		"60 * * * *":             `minute must be from 0 to 59, not "60"`,
		"*/0 * * * *":            "step must be from 1",
		"1,,2 * * * *":           `not ""`,
		"* -1 * * *":             "hour must",
		"* * 0 * *":              "day of the month must",
		"* * 1,2W * *":           "day of the month must",
		"* * * SMARCH *":         "month must",
		"* * * * 0":              "(1 is Sunday)",
		"* * * * MON#6":          "week of the month",
		strings.Repeat("1", 600): "longer than 512",
	} {
		if err := Check([]string{expression}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %s", expression, err, want)
		}
	}
}

// everyMinute is a table of that many scripts, in a store that takes no writes.
type everyMinute int

func (n everyMinute) EachCron(_ context.Context, fn func(script, cron string)) error {
	for i := range int(n) {
		fn(fmt.Sprint(i), "* * * * *")
	}
	return nil
}

func (everyMinute) Claim(context.Context, time.Time, string) (bool, error) {
	return false, context.Canceled
}

func TestSlowScriptsHoldUpNoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		started, began := map[time.Duration]int{}, time.Now()
		s := Scheduler{Table: everyMinute(2*starters + 1), Log: slog.New(slog.DiscardHandler), Fire: func(context.Context, Event) error {
			mu.Lock()
			started[time.Since(began)]++
			mu.Unlock()
			time.Sleep(time.Hour)
			return nil
		}}
		s.Advance(t.Context(), began)
		s.Advance(t.Context(), began.Add(time.Minute))
		s.Wait()
		if started[0] != starters || started[turn] != starters || started[2*turn] != 1 {
			t.Errorf("started %v", started)
		}
	})
}
