package urlpattern

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

const fullWildcard = ".*"

// syntax is what differs between the patterns of one component and another.
type syntax struct {
	delimiter string // that a named group stops at
	prefix    string // that becomes part of a group which follows it
	encode    func(string) (string, error)
}

func (s syntax) segmentWildcard() string { return "[^" + escapeRegexp(s.delimiter) + "]+?" }

// part is fixed text, or a group if it has a name.
type part struct {
	name           string
	value          string // the text, or a group's regular expression
	prefix, suffix string
	modifier       string // "", "?", "*" or "+"
}

type parser struct {
	syntax
	tokens  []token
	parts   []part
	pending strings.Builder // fixed text
	names   map[string]bool
	unnamed int
	err     error
}

func parse(pattern string, s syntax) ([]part, error) {
	p := &parser{syntax: s, names: map[string]bool{}}
	p.tokens, p.err = tokenize(pattern)
	for p.err == nil && len(p.tokens) > 0 {
		p.next()
	}
	return p.parts, p.err
}

func (p *parser) next() {
	char := p.take(tokenChar)
	name, source := p.group()
	switch {
	case name != "" || source != "":
		if char != p.prefix {
			p.pending.WriteString(char)
			char = ""
		}
		p.add(part{name: name, value: source, prefix: char})
	case char != "":
		p.pending.WriteString(char)
	case p.tokens[0].kind == tokenEscaped:
		p.pending.WriteString(p.take(tokenEscaped))
	case p.take(tokenOpen) != "":
		prefix := p.text()
		name, source = p.group()
		suffix := p.text()
		p.require(tokenClose)
		p.add(part{name: name, value: source, prefix: prefix, suffix: suffix})
	default:
		p.flush()
		p.require(tokenEnd)
	}
}

// take returns the next token's value if it is of a kind, or else "".
func (p *parser) take(kind tokenKind) (value string) {
	if p.tokens[0].kind == kind {
		value, p.tokens = p.tokens[0].value, p.tokens[1:]
	}
	return value
}

func (p *parser) require(kind tokenKind) {
	switch t := p.tokens[0]; t.kind {
	case kind:
		p.take(kind)
	case tokenEnd:
		p.fail(fmt.Errorf("%q is missing", "}"))
	default:
		p.fail(fmt.Errorf("unexpected %.20q at position %d", t.value, t.start))
	}
}

func (p *parser) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *parser) group() (name, source string) {
	name, source = p.take(tokenName), p.take(tokenRegexp)
	if name == "" && source == "" && p.take(tokenAsterisk) != "" {
		source = fullWildcard
	}
	return name, source
}

func (p *parser) text() string {
	var text strings.Builder
	for kind := p.tokens[0].kind; kind == tokenChar || kind == tokenEscaped; kind = p.tokens[0].kind {
		text.WriteString(p.take(kind))
	}
	return text.String()
}

func (p *parser) encoded(text string) string {
	if text == "" {
		return ""
	}
	text, err := p.encode(text)
	p.fail(err)
	return text
}

func (p *parser) flush() {
	if p.pending.Len() > 0 {
		p.parts = append(p.parts, part{value: p.encoded(p.pending.String())})
		p.pending.Reset()
	}
}

// add reads the modifier of a group, or of text in braces, and adds its part.
func (p *parser) add(g part) {
	if g.modifier = p.take(tokenModifier); g.modifier == "" {
		g.modifier = p.take(tokenAsterisk)
	}
	fixed := g.name == "" && g.value == ""
	if fixed && g.modifier == "" {
		p.pending.WriteString(g.prefix)
		return
	}
	if p.flush(); fixed {
		if g.prefix != "" {
			p.parts = append(p.parts, part{value: p.encoded(g.prefix), modifier: g.modifier})
		}
		return
	}
	if g.name == "" {
		g.name = strconv.Itoa(p.unnamed)
		p.unnamed++
	}
	if p.names[g.name] {
		p.fail(fmt.Errorf("two groups are named %.50q", g.name))
	}
	p.names[g.name] = true
	g.value, g.prefix, g.suffix = cmp.Or(g.value, p.segmentWildcard()), p.encoded(g.prefix), p.encoded(g.suffix)
	p.parts = append(p.parts, g)
}
