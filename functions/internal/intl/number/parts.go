package number

import (
	"cmp"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/ledgestore/ledge/functions/internal/intl/locale"
)

func (f *Format) appendDigits(parts []locale.Part, s shown, pattern string) []locale.Part {
	const lastGroup = 3
	add := func(kind, text string) {
		parts = append(parts, locale.Part{Type: kind, Value: f.Table.Digits().Spell(text)})
	}
	if s.special != "" {
		add(s.special, cmp.Or(f.Table[s.special], "∞"))
		return parts
	}
	from := f.Table.Int("groupFrom")
	switch f.Grouping {
	case "always":
		from = lastGroup + 1
	case "min2":
		from = lastGroup + 2
	}
	whole := s.whole
	if size := f.Table.Int(pattern + ".groupSize"); f.Grouping != "" && len(whole) >= from {
		for len(whole) > lastGroup {
			n := cmp.Or((len(whole)-lastGroup)%size, size)
			add("integer", whole[:n])
			add("group", f.Table[pattern+".group"])
			whole = whole[n:]
		}
	}
	if add("integer", whole); s.fraction != "" {
		add("decimal", f.Table[pattern+".point"])
		add("fraction", s.fraction)
	}
	return parts
}

func (f *Format) appendExponent(parts []locale.Part, s shown, exponent int) []locale.Part {
	if s.special != "" || f.Notation != "scientific" && f.Notation != "engineering" {
		return parts
	}
	parts = append(parts, locale.Part{Type: "exponentSeparator", Value: f.Table["exponent"]})
	if exponent < 0 {
		minus := slices.DeleteFunc(locale.Parts(f.Table["decimal-"]), func(p locale.Part) bool { return p.Type == "number" })
		parts, exponent = append(parts, locale.Part{Type: "exponentMinusSign", Value: locale.Join(minus)}), -exponent
	}
	return append(parts, locale.Part{Type: "exponentInteger", Value: f.Table.Digits().Spell(strconv.Itoa(exponent))})
}

// appendSymbol keeps a symbol such as "CHF" from touching a digit, as "$" may.
func (f *Format) appendSymbol(parts []locale.Part, digitBefore, digitAfter bool) []locale.Part {
	symbol := f.Currency
	if f.CurrencyDisplay != "code" {
		symbol = cmp.Or(f.Table[f.CurrencyDisplay+"."+f.Currency], f.Table["symbol."+f.Currency], symbol)
	}
	gap := locale.Part{Type: locale.Literal, Value: "\u00a0"}
	if first, _ := utf8.DecodeRuneInString(symbol); digitBefore && !unicode.IsSymbol(first) {
		parts = append(parts, gap)
	}
	parts = append(parts, locale.Part{Type: "currency", Value: symbol})
	if last, _ := utf8.DecodeLastRuneInString(symbol); digitAfter && !unicode.IsSymbol(last) {
		parts = append(parts, gap)
	}
	return parts
}
