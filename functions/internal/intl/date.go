package intl

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/dop251/goja"
	"golang.org/x/text/language"

	"github.com/ledgestore/ledge/functions/internal/intl/date"
	"github.com/ledgestore/ledge/functions/internal/intl/locale"
	"github.com/ledgestore/ledge/functions/internal/js"
)

type dateFormat struct {
	service
	date.Format
}

// halves names the date, the time or both.
type halves struct{ date, time bool }

func (a *api) dateFormatClass() *js.Class[dateFormat] {
	c := newClass(a, "DateTimeFormat", a.hasTable, func(locales, options goja.Value) *dateFormat {
		return a.newDateFormat(locales, options, halves{true, true}, halves{date: true})
	})
	defineFormat(a, c, a.formatDate)
	return c
}

func (a *api) formatDate(f *dateFormat, value goja.Value) []locale.Part {
	const maxMillis = 8.64e15
	if goja.IsUndefined(value) {
		return f.Parts(a.Now())
	}
	millis := value.ToFloat()
	if math.IsNaN(millis) || math.Abs(millis) > maxMillis {
		panic(a.rangeError("Invalid time value"))
	}
	return f.Parts(time.UnixMilli(int64(millis)))
}

// newDateFormat adds the default halves unless the options name a field of a required one.
func (a *api) newDateFormat(locales, options goja.Value, required, defaults halves) *dateFormat {
	f := &dateFormat{}
	var tag language.Tag
	f.Table, tag = a.pickTable(&f.service, locales, options)
	a.only(options, "calendar", tag, "ca", f.Table["calendar"])
	zone := cmp.Or(a.text(options, "timeZone"), "UTC")
	if f.Zone = a.library.Zone(zone); f.Zone == nil {
		panic(a.rangeError("Invalid time zone specified: %.50s", zone))
	}
	f.HourCycle = a.hourCycle(f.Table, tag, options)
	a.readFields(&f.Format, options)

	switch {
	case f.DateStyle+f.TimeStyle == "":
		if given := required.date && f.HasDate() || required.time && f.HasTime(); !given {
			f.addDefaults(defaults)
		}
	case f.HasDate() || f.HasTime() || f.TimeZoneName != "":
		panic(a.NewTypeError("dateStyle and timeStyle cannot be used with the options for single fields"))
	case f.DateStyle != "" && !required.date, f.TimeStyle != "" && !required.time:
		panic(a.NewTypeError("that style is for the half of the date that this method leaves out"))
	}
	if f.FractionDigits > 0 && f.Second == "" && f.Hour+f.Minute+f.TimeZoneName != "" {
		panic(a.rangeError("fractionalSecondDigits without second is not supported"))
	}
	f.reportAll()
	return f
}

func (a *api) hourCycle(table locale.Table, tag language.Tag, options goja.Value) string {
	cycles := []string{"", "h11", "h12", "h23", "h24"}
	cycle := cmp.Or(a.choice(options, "hourCycle", cycles...), tag.TypeForKey("hc"))
	switch hour12 := a.Option(options, "hour12"); {
	case hour12 != nil && hour12.ToBoolean():
		return table["hourCycle12"]
	case hour12 != nil:
		return "h23"
	case slices.Contains(cycles[1:], cycle):
		return cycle
	}
	return table["hourCycle"]
}

func (a *api) readFields(f *date.Format, options goja.Value) {
	for _, name := range []string{"era", "dayPeriod"} {
		if a.Option(options, name) != nil {
			panic(a.rangeError("the option %s is not supported", name))
		}
	}
	digits := func(name string) string { return a.choice(options, name, "", "numeric", "2-digit") }
	style := func(name string) string { return a.choice(options, name, "", "full", "long", "medium", "short") }
	f.Weekday = a.choice(options, "weekday", "", "narrow", "short", "long")
	f.Month = a.choice(options, "month", "", "numeric", "2-digit", "narrow", "short", "long")
	f.Year, f.Day = digits("year"), digits("day")
	f.Hour, f.Minute, f.Second = digits("hour"), digits("minute"), digits("second")
	f.FractionDigits = max(a.count(options, "fractionalSecondDigits", 1, 3), 0)
	f.TimeZoneName = a.choice(options, "timeZoneName", "", "short", "long", "shortOffset", "longOffset")
	f.DateStyle, f.TimeStyle = style("dateStyle"), style("timeStyle")
}

func (f *dateFormat) addDefaults(defaults halves) {
	if defaults.date {
		f.Year, f.Month, f.Day = "numeric", "numeric", "numeric"
	}
	if defaults.time {
		f.Hour, f.Minute, f.Second = "numeric", "numeric", "numeric"
	}
}

func (f *dateFormat) reportAll() {
	f.report("calendar", f.Table["calendar"])
	f.report("timeZone", f.Zone.Name)
	if f.Hour+f.TimeStyle != "" {
		f.report("hourCycle", f.HourCycle)
		f.report("hour12", f.Hour12())
	}
	f.report("weekday", f.Weekday)
	f.report("year", f.Year)
	f.report("month", f.Month)
	f.report("day", f.Day)
	f.report("hour", f.Hour)
	f.report("minute", f.Minute)
	f.report("second", f.Second)
	if f.FractionDigits > 0 {
		f.report("fractionalSecondDigits", f.FractionDigits)
	}
	f.report("timeZoneName", f.TimeZoneName)
	f.report("dateStyle", f.DateStyle)
	f.report("timeStyle", f.TimeStyle)
}
