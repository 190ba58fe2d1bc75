package urlpattern

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	tokenChar tokenKind = iota
	tokenEscaped
	tokenInvalid
	tokenOpen
	tokenClose
	tokenRegexp
	tokenName
	tokenModifier // "?" or "+"
	tokenAsterisk
	tokenEnd
)

type token struct {
	kind  tokenKind
	start int // in the pattern
	value string
}

// tokenize marks what it cannot read as invalid, and also returns the first such fault.
func tokenize(pattern string) (tokens []token, fault error) {
	for at := 0; at < len(pattern); {
		t, length, err := firstToken(pattern[at:])
		if err != nil {
			t, length = token{kind: tokenInvalid, value: pattern[at : at+1]}, 1
		}
		if err != nil && fault == nil {
			fault = fmt.Errorf("%w at position %d", err, at)
		}
		t.start = at
		tokens, at = append(tokens, t), at+length
	}
	return append(tokens, token{kind: tokenEnd, start: len(pattern)}), fault
}

func firstToken(text string) (t token, length int, err error) {
	_, length = utf8.DecodeRuneInString(text)
	t.value = text[:length]
	switch t.value {
	case "*":
		t.kind = tokenAsterisk
	case "?", "+":
		t.kind = tokenModifier
	case "{":
		t.kind = tokenOpen
	case "}":
		t.kind = tokenClose
	case `\`:
		if _, length = utf8.DecodeRuneInString(text[1:]); length == 0 {
			err = errors.New("a backslash escapes nothing")
		}
		return token{kind: tokenEscaped, value: text[1 : 1+length]}, 1 + length, err
	case ":":
		name := leadingName(text[1:])
		if name == "" {
			err = errors.New("a group's name is missing")
		}
		return token{kind: tokenName, value: name}, 1 + len(name), err
	case "(":
		source, err := leadingRegexp(text[1:])
		return token{kind: tokenRegexp, value: source}, len(source) + len("()"), err
	}
	return t, length, nil
}

func leadingName(text string) string {
	for i, c := range text {
		if !startsName(c) && (i == 0 || !continuesName(c)) {
			return text[:i]
		}
	}
	return text
}

func startsName(c rune) bool {
	return c == '$' || c == '_' || unicode.In(c, unicode.L, unicode.Nl, unicode.Other_ID_Start)
}

func continuesName(c rune) bool {
	return startsName(c) || unicode.In(c, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue, unicode.Join_Control)
}

// leadingRegexp returns text up to the bracket that closes one already open.
func leadingRegexp(text string) (string, error) {
	depth, escaped := 1, false
	for i, c := range text {
		switch {
		case c >= utf8.RuneSelf:
			return "", errors.New("a regular expression is not ASCII")
		case escaped, c == '\\':
			escaped = !escaped
		case i == 0 && (c == '?' || c == ')'):
			return "", fmt.Errorf("a regular expression begins with %q", c)
		case c == '(' && !strings.HasPrefix(text[i:], "(?"):
			return "", errors.New("a regular expression holds a capturing group")
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth == 0 {
				return text[:i], nil
			}
		}
	}
	return "", errors.New("a regular expression is not closed")
}
