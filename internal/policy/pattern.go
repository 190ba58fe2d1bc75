package policy

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// glob is a pattern whose wildcards are bytes that UTF-8 never uses, so that it
// can also hold a literal * or ?.
type glob string

const (
	anyRun  = "\xff"
	anyRune = "\xfe"
)

func newGlob(pattern string) glob {
	return glob(strings.ReplaceAll(strings.ReplaceAll(pattern, "*", anyRun), "?", anyRune))
}

func (g glob) wild() bool {
	return strings.Contains(string(g), anyRun) || strings.Contains(string(g), anyRune)
}

func (g glob) matches(text string) bool { return g.match(text, false) }

// matchesFold ignores the case of ASCII letters in text. g must be in lower case.
func (g glob) matchesFold(text string) bool { return g.match(text, true) }

// match only ever goes back to the latest anyRun, so it is never exponential.
func (g glob) match(text string, fold bool) bool {
	at, run, resume := 0, -1, 0
	for i := 0; i < len(text); {
		c := text[i]
		if fold && 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		switch more := at < len(g); {
		case more && g[at] == anyRun[0]:
			at++
			run, resume = at, i
		case more && g[at] == anyRune[0]:
			at, i = at+1, nextRune(text, i)
		case more && g[at] == c:
			at, i = at+1, i+1
		case run >= 0:
			resume = nextRune(text, resume)
			at, i = run, resume
		default:
			return false
		}
	}
	return strings.Count(string(g[at:]), anyRun) == len(g)-at
}

func nextRune(text string, i int) int {
	_, size := utf8.DecodeRuneInString(text[i:])
	return i + size
}

// template is a glob with variables, such as home/${aws:username}/*.
type template []piece

// piece is a variable and its default, or else just text.
type piece struct {
	variable   fact
	text       glob
	hasDefault bool
}

// dialect says which characters of a value are special.
type dialect struct{ variables, wildcards bool }

func (d dialect) template(text string) (t template, err error) {
	for {
		before, after, found := strings.Cut(text, "${")
		if !found || !d.variables {
			return append(t, d.literal(text)), nil
		}
		name, rest, closed := strings.Cut(after, "}")
		if !closed {
			return nil, fmt.Errorf("a variable in %.100q is not closed", text)
		}
		variable, err := parseVariable(name)
		if err != nil {
			return nil, err
		}
		t, text = append(t, d.literal(before), variable), rest
	}
}

func (d dialect) literal(text string) piece {
	if d.wildcards {
		return piece{text: newGlob(text)}
	}
	return piece{text: glob(text)}
}

func parseVariable(text string) (piece, error) {
	if text == "*" || text == "?" || text == "$" {
		return piece{text: glob(text)}, nil
	}
	name, fallback, hasDefault := strings.Cut(text, ",")
	variable := callerFact(strings.ToLower(strings.TrimSpace(name)))
	if variable == nil {
		return piece{}, fmt.Errorf("%.64q is not a supported variable", name)
	}
	return piece{variable: variable, text: glob(strings.Trim(strings.TrimSpace(fallback), "'")), hasDefault: hasDefault}, nil
}

// expand fails if a variable has no value, and then nothing matches.
func (t template) expand(r *Request) (g glob, ok bool) {
	if len(t) == 1 {
		return t[0].text, true
	}
	var expanded strings.Builder
	for _, p := range t {
		if p.variable != nil {
			if values := p.variable(r); len(values) > 0 {
				p.text = glob(values[0])
			} else if !p.hasDefault {
				return "", false
			}
		}
		expanded.WriteString(string(p.text))
	}
	return glob(expanded.String()), true
}

func (t template) matches(r *Request, text string) bool {
	g, ok := t.expand(r)
	return ok && g.matches(text)
}

// fixed reports whether the template stands for one string only.
func (t template) fixed() bool { return len(t) == 1 && !t[0].text.wild() }
