package number

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
)

// Plurals chooses the grammatical form that goes with a number.
type Plurals struct {
	Precision
	Language language.Tag
	Ordinal  bool
}

func categories() []string { return []string{"other", "zero", "one", "two", "few", "many"} } // as plural.Form

// Select returns a category, such as "one".
func (p *Plurals) Select(d Decimal) string {
	if d.special != "" {
		return "other"
	}
	return category(p.Language, p.Ordinal, p.apply(d))
}

// Categories returns all that Select can, in the standard's order.
func (p *Plurals) Categories() []string {
	const samples = 200 // no rule looks further, except at round millions
	found := map[string]bool{category(p.Language, p.Ordinal, shown{whole: "1000000"}): true}
	for n := range samples {
		found[category(p.Language, p.Ordinal, shown{whole: strconv.Itoa(n)})] = true
		found[category(p.Language, p.Ordinal, shown{whole: "0", fraction: strconv.Itoa(n)})] = true
	}
	return append(slices.DeleteFunc(categories()[1:], func(c string) bool { return !found[c] }), "other")
}

func category(tag language.Tag, ordinal bool, s shown) string {
	rules, trimmed := plural.Cardinal, strings.TrimRight(s.fraction, "0")
	if ordinal {
		rules = plural.Ordinal
	}
	found := categories()[rules.MatchPlural(tag, operand(s.whole), len(s.fraction), len(trimmed), operand(s.fraction), operand(trimmed))]
	if ordinal {
		return found
	}
	// These rules are newer than the data in x/text.
	switch base, _ := tag.Base(); base.String() {
	case "ca", "es", "fr", "it", "pt":
		if s.fraction == "" && strings.HasSuffix(strings.TrimLeft(s.whole, "0"), "000000") {
			return "many"
		}
	case "he":
		if s.fraction != "" && operand(s.whole) == 0 {
			return "one"
		}
		if found == "many" {
			return "other"
		}
	}
	return found
}

// operand shortens digits to a number that every rule treats alike.
func operand(digits string) int {
	const kept = 7
	if digits = strings.TrimLeft(digits, "0"); len(digits) > kept {
		digits = "1" + digits[len(digits)-kept:]
	}
	n, _ := strconv.Atoi(digits) // 0 if there are none
	return n
}
