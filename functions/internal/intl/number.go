package intl

import (
	"cmp"
	"math"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/intl/locale"
	"github.com/ledgestore/ledge/functions/internal/intl/number"
	"github.com/ledgestore/ledge/functions/internal/js"
)

type numberFormat struct {
	service
	number.Format
}

func (a *api) numberFormatClass() *js.Class[numberFormat] {
	c := newClass(a, "NumberFormat", a.hasTable, a.newNumberFormat)
	defineFormat(a, c, a.formatNumber)
	return c
}

// formatNumber keeps every digit of a BigInt or a decimal string.
func (a *api) formatNumber(f *numberFormat, value goja.Value) []locale.Part {
	if !goja.IsBigInt(value) {
		x := value.ToFloat()
		if !goja.IsString(value) || x == 0 || math.IsNaN(x) || math.IsInf(x, 0) || strings.ContainsAny(value.String(), "xXoObB") {
			return f.Parts(number.FromFloat(x))
		}
	}
	d, err := number.Parse(strings.TrimSpace(value.String()))
	if err != nil {
		panic(a.rangeError("%s", err))
	}
	return f.Parts(d)
}

func (a *api) newNumberFormat(locales, options goja.Value) *numberFormat {
	f := &numberFormat{}
	f.Table, f.Language = a.pickTable(&f.service, locales, options)
	a.readStyle(f, options)
	f.Notation = a.choice(options, "notation", "standard", "scientific", "engineering", "compact")
	least, most := 0, 3
	if f.Style == "currency" && f.Notation == "standard" {
		least = a.library.CurrencyDigits(f.Currency)
		most = least
	} else if f.Style == "percent" {
		most = 0
	}
	f.Precision = a.precision(&f.service, options, least, most, f.Notation == "compact")

	if f.Grouping = "auto"; f.Notation == "compact" {
		f.Grouping, f.CompactDisplay = "min2", a.choice(options, "compactDisplay", "short", "long")
	}
	if value := a.Option(options, "useGrouping"); goja.IsString(value) && value.ToBoolean() {
		f.Grouping = a.choice(options, "useGrouping", "auto", "always", "min2")
	} else if value != nil {
		if f.Grouping = ""; value.ToBoolean() {
			f.Grouping = "always"
		}
	}
	if f.Grouping == "" {
		f.report("useGrouping", false)
	}
	f.SignDisplay = a.choice(options, "signDisplay", "auto", "never", "always", "exceptZero", "negative")
	f.report("useGrouping", f.Grouping)
	f.report("notation", f.Notation)
	f.report("compactDisplay", f.CompactDisplay)
	f.report("signDisplay", f.SignDisplay)
	return f
}

func (a *api) readStyle(f *numberFormat, options goja.Value) {
	f.Style = a.choice(options, "style", "decimal", "percent", "currency", "unit")
	if (f.Style == "currency" || f.Style == "unit") && a.text(options, f.Style) == "" {
		panic(a.NewTypeError("the option %s is required with the style %[1]q", f.Style))
	}
	switch f.Style {
	case "currency":
		f.Currency = strings.ToUpper(a.text(options, "currency"))
		if len(f.Currency) != len("USD") || strings.Trim(f.Currency, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
			panic(a.rangeError("%.50q is not a currency code", f.Currency))
		}
		f.CurrencyDisplay = a.choice(options, "currencyDisplay", "symbol", "narrowSymbol", "code", "name")
		f.CurrencySign = a.choice(options, "currencySign", "standard", "accounting")
	case "unit":
		f.Unit, f.UnitDisplay = a.text(options, "unit"), a.choice(options, "unitDisplay", "short", "narrow", "long")
	}
	if key := f.WordsKey(); key != "" && (f.Table[key] == "" || strings.ContainsAny(f.Unit, "./0123456789")) {
		panic(a.rangeError("the name of %.50q is not supported for the locale %q", f.Unit+f.Currency, f.Language))
	}
	f.report("style", f.Style)
	f.report("currency", f.Currency)
	f.report("currencyDisplay", f.CurrencyDisplay)
	f.report("currencySign", f.CurrencySign)
	f.report("unit", f.Unit)
	f.report("unitDisplay", f.UnitDisplay)
}

// precision reads the options about digits, given the default range of fraction digits.
func (a *api) precision(s *service, options goja.Value, least, most int, compact bool) number.Precision {
	const maxDigits, maxFraction = 21, 100
	p := number.Precision{
		MinInteger:     max(a.count(options, "minimumIntegerDigits", 1, maxDigits), 1),
		MinFraction:    a.count(options, "minimumFractionDigits", 0, maxFraction),
		MaxFraction:    a.count(options, "maximumFractionDigits", 0, maxFraction),
		MinSignificant: max(a.count(options, "minimumSignificantDigits", 1, maxDigits), 0),
		MaxSignificant: max(a.count(options, "maximumSignificantDigits", 1, maxDigits), 0),
		Priority:       a.choice(options, "roundingPriority", "auto", "morePrecision", "lessPrecision"),
		Mode:           a.choice(options, "roundingMode", "halfExpand", "ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfTrunc", "halfEven"),
	}
	trailing := a.choice(options, "trailingZeroDisplay", "auto", "stripIfInteger")
	p.StripIfInteger = trailing != "auto"
	a.choice(options, "roundingIncrement", "1")

	if p.MinSignificant+p.MaxSignificant > 0 || p.Priority != "auto" {
		p.MinSignificant, p.MaxSignificant = cmp.Or(p.MinSignificant, 1), cmp.Or(p.MaxSignificant, maxDigits)
	} else if compact && p.MinFraction == absent && p.MaxFraction == absent {
		p.MaxFraction, p.MinSignificant, p.MaxSignificant, p.Priority = 0, 1, 2, "morePrecision"
	}
	if p.MaxFraction == absent {
		p.MaxFraction = max(most, p.MinFraction)
	}
	if p.MinFraction == absent {
		p.MinFraction = min(least, p.MaxFraction)
	}
	if p.MinFraction > p.MaxFraction || p.MinSignificant > p.MaxSignificant {
		panic(a.rangeError("the minimum number of digits is more than the maximum"))
	}

	s.report("minimumIntegerDigits", p.MinInteger)
	if p.MaxSignificant == 0 || p.Priority != "auto" {
		s.report("minimumFractionDigits", p.MinFraction)
		s.report("maximumFractionDigits", p.MaxFraction)
	}
	if p.MaxSignificant > 0 {
		s.report("minimumSignificantDigits", p.MinSignificant)
		s.report("maximumSignificantDigits", p.MaxSignificant)
	}
	s.report("roundingIncrement", 1)
	s.report("roundingMode", p.Mode)
	s.report("roundingPriority", p.Priority)
	s.report("trailingZeroDisplay", trailing)
	return p
}
