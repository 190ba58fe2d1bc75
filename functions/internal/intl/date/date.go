// Package date writes dates and times as ECMA-402 says. Options are spelled as a
// script spells them, and are "" if it gave none.
package date

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/intl/locale"
)

// Format is a resolved Intl.DateTimeFormat.
type Format struct {
	Table     locale.Table
	Zone      *locale.Zone
	HourCycle string

	Weekday, Year, Month, Day string
	Hour, Minute, Second      string
	FractionDigits            int
	TimeZoneName              string
	DateStyle, TimeStyle      string
}

// HasDate reports whether a field of the date was asked for.
func (f *Format) HasDate() bool { return f.Weekday+f.Year+f.Month+f.Day != "" }

// HasTime reports whether a field of the time was asked for.
func (f *Format) HasTime() bool { return f.Hour+f.Minute+f.Second != "" || f.FractionDigits > 0 }

// Hour12 reports whether the clock is one of twelve hours.
func (f *Format) Hour12() bool { return f.HourCycle == "h11" || f.HourCycle == "h12" }

// key is how the tables name a choice of options.
func key(options ...string) string {
	letters := make([]byte, len(options))
	for i, option := range options {
		if letters[i] = cmp.Or(option, "-")[0]; option == "narrow" {
			letters[i] = 'w'
		}
	}
	return string(letters)
}

func (f *Format) template() string {
	clock := "24."
	if f.Hour12() {
		clock = "12."
	}
	if f.DateStyle+f.TimeStyle != "" {
		return f.Table["style"+clock+key(f.DateStyle, f.TimeStyle)]
	}
	date := key(f.Weekday, f.Year, f.Month, f.Day)
	if !f.HasTime() && f.TimeZoneName != "" {
		return strings.Replace(f.Table["both."+date], "{time}", "{timeZoneName}", 1)
	}
	if !f.HasTime() {
		return f.Table["date."+date]
	}
	times := cmp.Or(f.Table["time"+clock+key(f.Hour, f.Minute, f.Second, f.TimeZoneName)], "{fractionalSecond}")
	if f.FractionDigits > 0 && f.Second != "" {
		fraction := f.Table["decimal.point"] + "{fractionalSecond}"
		times = strings.NewReplacer("{second}", "{second}"+fraction, "{second:2-digit}", "{second:2-digit}"+fraction).Replace(times)
	}
	return strings.Replace(cmp.Or(f.Table["both."+date], "{time}"), "{time}", times, 1)
}

// Parts formats a time.
func (f *Format) Parts(t time.Time) []locale.Part {
	t = t.In(f.Zone.Location)
	parts, digits := locale.Parts(f.template()), f.Table.Digits()
	for i, p := range parts {
		switch {
		case p.Type == locale.Literal, p.Type == "era":
		case p.Type == "timeZoneName":
			parts[i].Value = digits.Spell(f.zoneName(t))
		case p.Type == "fractionalSecond":
			parts[i].Value = digits.Spell(t.Format(".000")[1 : 1+f.FractionDigits])
		case p.Value == "":
			parts[i].Value = digits.Spell(strconv.Itoa(f.field(p.Type, t)))
		case p.Value == "2-digit":
			parts[i].Value = digits.Spell(fmt.Sprintf("%02d", f.field(p.Type, t)%100))
		case p.Type == "month":
			parts[i].Value = strings.Split(f.Table[p.Value], "|")[t.Month()-time.January]
		default:
			parts[i].Value = strings.Split(f.Table[p.Value], "|")[f.field(p.Type, t)]
		}
	}
	return parts
}

func (f *Format) field(name string, t time.Time) int {
	switch name {
	case "year":
		year := t.Year() + f.Table.Int("yearOffset")
		return max(year, 1-year) // 1 BC follows 2 BC
	case "month":
		return int(t.Month())
	case "day":
		return t.Day()
	case "weekday":
		return int(t.Weekday())
	case "minute":
		return t.Minute()
	case "second":
		return t.Second()
	case "hour":
		return onClock(t.Hour(), f.HourCycle)
	}
	return t.Hour() // which chooses the period of the day
}

func onClock(hour int, cycle string) int {
	switch cycle {
	case "h11":
		return hour % 12
	case "h12":
		return cmp.Or(hour%12, 12)
	case "h24":
		return cmp.Or(hour, 24)
	}
	return hour
}

func (f *Format) zoneName(t time.Time) string {
	width := cmp.Or(f.TimeZoneName, "short")
	if f.TimeStyle == "full" {
		width = "long"
	}
	_, seconds := t.Zone()
	minutes, sign := seconds/60, "+"
	if name := f.Table[width+"."+f.Zone.Group+"."+strconv.Itoa(minutes)]; name != "" {
		return name
	}
	if minutes < 0 {
		minutes, sign = -minutes, "-"
	}
	offset := fmt.Sprintf("%02d%s%02d", minutes/60, f.Table["offsetColon"], minutes%60)
	if strings.HasPrefix(width, "short") {
		offset = strings.TrimSuffix(strings.TrimPrefix(offset, "0"), f.Table["offsetColon"]+"00")
	}
	return strings.Replace(f.Table["offset"+sign], "{offset}", offset, 1)
}
