package locale

import "strings"

// Part is a piece of formatted text, as formatToParts gives it.
type Part struct{ Type, Value string }

// Literal is the type of the text between fields.
const Literal = "literal"

// Parts splits a template. A field's value is whatever follows its colon.
func Parts(template string) []Part {
	parts := make([]Part, 0, 2*strings.Count(template, "{")+1)
	for template != "" {
		text, rest, found := strings.Cut(template, "{")
		if text != "" {
			parts = append(parts, Part{Literal, text})
		}
		if text, template, _ = strings.Cut(rest, "}"); found {
			kind, value, _ := strings.Cut(text, ":")
			parts = append(parts, Part{kind, value})
		}
	}
	return parts
}

// Join returns the text of parts.
func Join(parts []Part) string {
	var text strings.Builder
	for _, p := range parts {
		text.WriteString(p.Value)
	}
	return text.String()
}

// Digits is the ten digits of a numbering system. Nil is ASCII's.
type Digits []rune

// Digits returns those that the locale uses unless told otherwise.
func (t Table) Digits() Digits {
	if t["numberingSystem"] == "latn" {
		return nil
	}
	return Digits(t["digits"])
}

// Spell rewrites the ASCII digits in text.
func (d Digits) Spell(text string) string {
	if d == nil {
		return text
	}
	return strings.Map(func(c rune) rune {
		if c >= '0' && c <= '9' {
			return d[c-'0']
		}
		return c
	}, text)
}
