// Package order compares text as Intl.Collator does.
//
// x/text orders letters well, but its options for case, punctuation and numbers
// are missing or give wrong answers. So those are applied to the text first.
package order

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// Options are spelled as a script spells them.
type Options struct {
	Language          language.Tag
	Collation         string
	Sensitivity       string
	CaseFirst         string
	IgnorePunctuation bool
	Numeric           bool
}

// Collator is one order.
type Collator struct {
	Options
	letters *collate.Collator
	cases   *collate.Collator // breaks ties, for the sensitivity "case"
}

// New returns the order that the options describe.
func New(o Options) *Collator {
	base, script, region := o.Language.Raw()
	tag, _ := language.Compose(base, script, region) // the parts are valid
	with := func(key, value string) language.Tag {
		changed, _ := tag.SetTypeForKey(key, value) // a malformed value is ignored, as an unknown one is
		return changed
	}
	if o.Collation != "default" {
		tag = with("co", o.Collation)
	}
	c := &Collator{Options: o}
	switch o.Sensitivity {
	case "case":
		c.cases = collate.New(tag)
		fallthrough
	case "base":
		tag = with("ks", "level1")
	case "accent":
		tag = with("ks", "level2")
	}
	c.letters = collate.New(tag)
	return c
}

// Compare returns -1, 0 or 1.
func (c *Collator) Compare(a, b string) int {
	a, b = c.prepare(a), c.prepare(b)
	sign := c.letters.CompareString(a, b)
	if sign == 0 && c.cases != nil {
		return c.cases.CompareString(withoutAccents(a), withoutAccents(b))
	}
	return sign
}

func (c *Collator) prepare(text string) string {
	if c.Numeric {
		text = withLengths(text)
	}
	if !c.IgnorePunctuation && c.CaseFirst != "upper" {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case c.IgnorePunctuation && (unicode.IsPunct(r) || unicode.IsSpace(r)):
			return -1
		case c.CaseFirst != "upper", unicode.SimpleFold(r) == r:
			return r
		case unicode.IsUpper(r):
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, text)
}

// withLengths puts its length before each number, so that 9 sorts before 10.
func withLengths(text string) string {
	const digits = "0123456789"
	var out []byte
	for i := strings.IndexAny(text, digits); i >= 0; i = strings.IndexAny(text, digits) {
		rest := strings.TrimLeft(text[i:], digits)
		number := strings.TrimLeft(text[i:len(text)-len(rest)], "0")
		length := strconv.Itoa(len(number))
		out = fmt.Appendf(out, "%s%d%s%s", text[:i], len(length), length, number)
		text = rest
	}
	return string(out) + text
}

func withoutAccents(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}
