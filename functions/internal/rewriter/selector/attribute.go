package selector

import (
	"slices"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/rewriter/markup"
)

// caseRule says when an attribute's value is compared without regard to case.
type caseRule int

const (
	exactCase caseRule = iota
	anyCase
	anyCaseInHTML
)

// keywordAttributes are those whose values HTML compares without regard to case.
const keywordAttributes = "accept accept-charset align alink axis bgcolor charset checked clear codetype color compact declare " +
	"defer dir direction disabled enctype face frame hreflang http-equiv lang language link media method multiple nohref " +
	"noresize noshade nowrap readonly rel rev rules scope scrolling selected shape target text type valign valuetype vlink"

// attribute reads what follows "[".
func (p *parser) attribute() test {
	p.skipSpace()
	name := markup.Lower(p.identifier())
	p.skipSpace()
	operators := []string{"=", "~=", "|=", "^=", "$=", "*="}
	i := slices.IndexFunc(operators, p.take)
	if i < 0 {
		p.close("]")
		return func(e *element) bool {
			_, ok := e.Attribute(name)
			return ok
		}
	}
	p.skipSpace()
	want, rule := p.value(), exactCase
	switch p.skipSpace(); {
	case p.take("i"), p.take("I"):
		rule = anyCase
	case p.take("s"), p.take("S"):
	case slices.Contains(strings.Fields(keywordAttributes), name):
		rule = anyCaseInHTML
	}
	p.skipSpace()
	p.close("]")
	return attribute(name, operators[i], want, rule)
}

func attribute(name, operator, want string, rule caseRule) test {
	folded := markup.Lower(want)
	return func(e *element) bool {
		value, ok := e.Attribute(name)
		if !ok {
			return false
		}
		if rule == anyCase || rule == anyCaseInHTML && e.Namespace == markup.HTML {
			return compare(markup.Lower(e.decode(value)), operator, folded)
		}
		return compare(e.decode(value), operator, want)
	}
}

func compare(value, operator, want string) bool {
	switch operator {
	case "=":
		return value == want
	case "|=":
		rest, ok := strings.CutPrefix(value, want)
		return ok && (rest == "" || rest[0] == '-')
	case "^=":
		return want != "" && strings.HasPrefix(value, want)
	case "$=":
		return want != "" && strings.HasSuffix(value, want)
	case "*=":
		return want != "" && strings.Contains(value, want)
	}
	for word := range strings.FieldsFuncSeq(value, func(c rune) bool { return strings.ContainsRune(space, c) }) {
		if word == want {
			return true
		}
	}
	return false
}
