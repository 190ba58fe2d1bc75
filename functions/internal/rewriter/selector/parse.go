// Package selector is the part of CSS selectors that can be decided as a start
// tag arrives, with no sight of what follows it.
package selector

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/rewriter/markup"
)

type parser struct {
	scanner
	depth       int
	countsTypes bool
}

// Parse reads a list of selectors.
func Parse(text string) (*Selector, error) {
	if len(text) > limits.SelectorBytes {
		return nil, fmt.Errorf("a selector may be at most %d KiB long", limits.SelectorBytes>>10)
	}
	p, s := &parser{scanner: scanner{rest: text}}, &Selector{}
	if p.skipSpace(); p.rest == "" {
		return s, nil // as on Cloudflare, it matches nothing
	}
	for more := true; more; more = p.take(",") {
		s.firsts = append(s.firsts, p.complex())
	}
	if p.rest != "" {
		p.unexpected()
	}
	if p.err != nil {
		return nil, fmt.Errorf("invalid selector %.200q: %w", text, p.err)
	}
	s.countsTypes = p.countsTypes
	return s, nil
}

func (p *parser) complex() *step {
	p.skipSpace()
	first := &step{test: p.compound()}
	for last := first; ; last = last.next {
		spaced := p.skipSpace()
		switch last.direct = p.take(">"); {
		case last.direct:
			p.skipSpace()
		case p.at("+~"):
			p.fail("the combinator %q is not supported", p.rest[:1])
			return first
		case !spaced || p.rest == "" || p.at(","):
			return first
		}
		last.next = &step{test: p.compound()}
	}
}

func (p *parser) compound() test {
	var tests []test
	p.take("*|") // any namespace
	universal := p.take("*")
	if !universal && p.atIdentifier() {
		name := markup.Lower(p.identifier())
		tests = append(tests, func(e *element) bool { return e.Name == name })
	}
	for {
		switch {
		case p.take("#"):
			tests = append(tests, attribute("id", "=", p.identifier(), exactCase))
		case p.take("."):
			tests = append(tests, attribute("class", "~=", p.identifier(), exactCase))
		case p.take("["):
			tests = append(tests, p.attribute())
		case p.take(":"):
			tests = append(tests, p.pseudoClass())
		default:
			if len(tests) == 0 && !universal {
				p.unexpected()
			}
			return func(e *element) bool { return !slices.ContainsFunc(tests, func(t test) bool { return !t(e) }) }
		}
	}
}

func (p *parser) pseudoClass() test {
	if p.at(":") {
		p.fail("pseudo-elements are not supported")
	}
	name := markup.Lower(p.identifier())
	if p.take("(") {
		name += "()"
	}
	step, offset := 0, 1
	switch name {
	case "not()":
		return p.negation()
	case "nth-child()", "nth-of-type()":
		step, offset = p.series()
	case "first-child", "first-of-type":
	default:
		p.fail("the pseudo-class :%.50s is not supported", name)
	}
	if strings.Contains(name, "of-type") {
		p.countsTypes = true
		return func(e *element) bool { return inSeries(e.ofType, step, offset) }
	}
	return func(e *element) bool { return inSeries(e.child, step, offset) }
}

func (p *parser) negation() test {
	if p.depth++; p.depth > limits.SelectorDepth {
		p.fail(":not() is nested more than %d deep", limits.SelectorDepth)
	}
	var tests []test
	for more := true; more; more = p.take(",") {
		p.skipSpace()
		tests = append(tests, p.compound())
		p.skipSpace()
	}
	p.close(")")
	p.depth--
	return func(e *element) bool { return !slices.ContainsFunc(tests, func(t test) bool { return t(e) }) }
}

// series reads An+B.
func (p *parser) series() (step, offset int) {
	text, rest, _ := strings.Cut(p.rest, ")")
	p.rest = rest
	formula := markup.Lower(strings.Join(strings.Fields(text), ""))
	switch formula {
	case "odd":
		return 2, 1
	case "even":
		return 2, 0
	}
	number := func(digits string) int {
		n, err := strconv.ParseInt(digits, 10, 32)
		if err != nil {
			p.fail("%.50q is not of the form An+B", text)
		}
		return int(n)
	}
	a, b, found := strings.Cut(formula, "n")
	if !found {
		return 0, number(formula)
	}
	if a == "" || a == "+" || a == "-" {
		a += "1"
	}
	if b == "" {
		b = "+0"
	}
	if b[0] != '+' && b[0] != '-' {
		b = "" // not a number
	}
	return number(a), number(b)
}

func inSeries(place, step, offset int) bool {
	if step == 0 {
		return place == offset
	}
	return (place-offset)%step == 0 && (place-offset)/step >= 0
}
