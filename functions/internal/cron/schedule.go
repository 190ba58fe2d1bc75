// Package cron parses Cloudflare's cron expressions, and runs what they make due.
package cron

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Schedule is a set of minutes, in UTC.
type Schedule struct {
	minutes, hours, months set

	// Each is nil for "*". If neither is, a day need only satisfy one.
	ofMonth, ofWeek dayRule
}

type dayRule func(time.Time) bool

// Parse reads five fields: minute, hour, day of month, month and day of week.
// Unlike in Unix's cron, Sunday is day 1 and Saturday day 7.
func Parse(expression string) (s Schedule, err error) {
	if len(expression) > limits.CronBytes {
		return s, fmt.Errorf("the cron expression %.40q is longer than %d bytes", expression, limits.CronBytes)
	}
	fields := strings.Fields(strings.ToUpper(expression))
	if len(fields) != 5 {
		return s, fmt.Errorf("the cron expression %q has %d fields, and needs 5: minute, hour, day, month and day of week", expression, len(fields))
	}
	var errs [5]error
	s.minutes, errs[0] = unit{"minute", 0, 59, ""}.set(fields[0])
	s.hours, errs[1] = unit{"hour", 0, 23, ""}.set(fields[1])
	s.ofMonth, errs[2] = parseDayOfMonth(fields[2])
	s.months, errs[3] = unit{"month", 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"}.set(fields[3])
	s.ofWeek, errs[4] = parseDayOfWeek(fields[4])
	if err := cmp.Or(errs[:]...); err != nil {
		return s, fmt.Errorf("the cron expression %q: %w", expression, err)
	}
	return s, nil
}

// Includes reports whether the minute that holds t is in the schedule.
func (s Schedule) Includes(t time.Time) bool {
	t = t.UTC()
	anyDay := s.ofMonth == nil && s.ofWeek == nil
	return s.minutes.has(t.Minute()) && s.hours.has(t.Hour()) && s.months.has(int(t.Month())) &&
		(anyDay || s.ofMonth != nil && s.ofMonth(t) || s.ofWeek != nil && s.ofWeek(t))
}

// Check reports what is wrong with one script's cron triggers.
func Check(expressions []string) error {
	if len(expressions) > limits.Crons {
		return fmt.Errorf("there are %d cron triggers; the limit is %d", len(expressions), limits.Crons)
	}
	for _, expression := range expressions {
		if _, err := Parse(expression); err != nil {
			return err
		}
	}
	return nil
}

// parseDayOfMonth also reads L (the last day), L-3, and a W after one day (the nearest weekday).
func parseDayOfMonth(field string) (dayRule, error) {
	if field == "*" {
		return nil, nil
	}
	days := unit{"day of the month", 1, 31, ""}
	text, weekday := strings.CutSuffix(field, "W")
	offset, fromEnd := strings.CutPrefix(text, "L-")
	var n int
	var err error
	switch {
	case text == "L":
		fromEnd = true
	case fromEnd:
		n, err = unit{"offset from the last day", 1, 30, ""}.value(offset)
	case weekday:
		n, err = days.value(text)
	default:
		listed, err := days.set(field)
		return func(t time.Time) bool { return listed.has(t.Day()) }, err
	}
	return func(t time.Time) bool {
		day := n
		if fromEnd {
			day = lastDay(t) - n
		}
		if weekday && day >= 1 && day <= lastDay(t) {
			day = nearestWeekday(t, day)
		}
		return t.Day() == day
	}, err
}

// parseDayOfWeek also reads FRIL (the month's last Friday) and FRI#2 (its second).
func parseDayOfWeek(field string) (dayRule, error) {
	days := unit{"day of the week (1 is Sunday)", 1, 7, "SUN MON TUE WED THU FRI SAT"}
	weekday := func(t time.Time) int { return int(t.Weekday()) + 1 }
	switch field {
	case "*":
		return nil, nil
	case "L":
		field = "SAT"
	}
	if text, last := strings.CutSuffix(field, "L"); last {
		day, err := days.value(text)
		return func(t time.Time) bool { return weekday(t) == day && t.Day()+7 > lastDay(t) }, err
	}
	if text, count, nth := strings.Cut(field, "#"); nth {
		day, err := days.value(text)
		week, weekErr := unit{"week of the month", 1, 5, ""}.value(count)
		return func(t time.Time) bool { return weekday(t) == day && (t.Day()+6)/7 == week }, cmp.Or(err, weekErr)
	}
	listed, err := days.set(field)
	return func(t time.Time) bool { return listed.has(weekday(t)) }, err
}

func lastDay(t time.Time) int { return time.Date(t.Year(), t.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day() }

// nearestWeekday moves a day of t's month off the weekend, but not out of the month.
func nearestWeekday(t time.Time, day int) int {
	switch weekday := t.AddDate(0, 0, day-t.Day()).Weekday(); {
	case weekday == time.Saturday && day == 1:
		return 3
	case weekday == time.Saturday:
		return day - 1
	case weekday == time.Sunday && day == lastDay(t):
		return day - 2
	case weekday == time.Sunday:
		return day + 1
	}
	return day
}
