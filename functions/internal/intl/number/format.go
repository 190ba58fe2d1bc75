// Package number rounds and writes numbers as ECMA-402 says. Options are spelled
// as a script spells them.
package number

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/text/language"

	"github.com/ledgestore/ledge/functions/internal/intl/locale"
)

// Format is a resolved Intl.NumberFormat.
type Format struct {
	Precision
	Table    locale.Table
	Language language.Tag

	Style                                   string
	Currency, CurrencyDisplay, CurrencySign string
	Unit, UnitDisplay                       string
	Notation, CompactDisplay                string
	SignDisplay                             string
	Grouping                                string // "" for none
}

const slot = "{number}"

// WordsKey returns where the table has the name of the unit or currency, or "" if none is shown.
func (f *Format) WordsKey() string {
	switch {
	case f.Style == "unit":
		return f.UnitDisplay + "." + f.Unit
	case f.Style == "currency" && f.CurrencyDisplay == "name":
		return "name." + f.Currency
	}
	return ""
}

// Parts formats a number.
func (f *Format) Parts(d Decimal) []locale.Part {
	if f.Style == "percent" {
		d = d.shifted(2)
	}
	s, exponent := f.scale(d)
	pattern := f.pattern()
	template := f.Table[pattern+f.sign(s.Decimal)]
	if f.Notation == "compact" && exponent != 0 {
		template = strings.Replace(template, slot, f.inflect(f.compactKey(s.point+exponent), s), 1)
	}
	if key := f.WordsKey(); key != "" {
		template = strings.Replace(f.inflect(key, f.apply(s.shifted(exponent))), slot, template, 1)
	}
	var parts []locale.Part
	fields := locale.Parts(template)
	for i, p := range fields {
		switch {
		case p.Type == "number":
			parts = f.appendExponent(f.appendDigits(parts, s, pattern), s, exponent)
		case p.Type == "currency" && p.Value == "":
			touches := func(j int) bool { return j >= 0 && j < len(fields) && fields[j].Type == "number" && s.special == "" }
			parts = f.appendSymbol(parts, touches(i-1), touches(i+1))
		default:
			parts = append(parts, p)
		}
	}
	return parts
}

func (f *Format) pattern() string {
	switch {
	case f.WordsKey() != "":
		return "decimal"
	case f.Style == "currency" && f.CurrencySign == "accounting":
		return "accounting"
	}
	return f.Style
}

// scale returns the digits to show, and the power of ten that they leave out.
func (f *Format) scale(d Decimal) (shown, int) {
	exponent := f.exponent(d.point)
	s := f.apply(d.shifted(-exponent))
	if s.digits != "" && s.point+exponent != d.point { // it rounded up to a power of ten
		exponent = f.exponent(s.point + exponent)
		s = f.apply(d.shifted(-exponent))
	}
	return s, exponent
}

func (f *Format) exponent(point int) int {
	switch power := point - 1; f.Notation {
	case "scientific":
		return power
	case "engineering":
		return power - (power%3+3)%3
	case "compact":
		return f.Table.Int(f.compactKey(point) + ".scale")
	}
	return 0
}

// compactKey finds the form for a magnitude. A locale's largest serves for all above it.
func (f *Format) compactKey(point int) string {
	const leastPower, largestPower = 3, 19
	for power := min(point-1, largestPower); ; power-- {
		if key := f.CompactDisplay + "." + strconv.Itoa(power); power <= leastPower || f.Table[key] != "" {
			return key
		}
	}
}

// inflect returns the form of a template that agrees with a number.
func (f *Format) inflect(key string, s shown) string {
	if one := f.Table[key+".=1"]; one != "" && s.whole == "1" && s.fraction == "" && !s.negative {
		return one
	}
	return cmp.Or(f.Table[key+"."+category(f.Language, false, s)], f.Table[key])
}

func (f *Format) sign(d Decimal) string {
	zero := d.digits == "" && d.special != "infinity"
	switch {
	case f.SignDisplay == "never", zero && (f.SignDisplay == "exceptZero" || f.SignDisplay == "negative"):
		return ""
	case d.negative:
		return "-"
	case f.SignDisplay == "always" || f.SignDisplay == "exceptZero":
		return "+"
	}
	return ""
}
