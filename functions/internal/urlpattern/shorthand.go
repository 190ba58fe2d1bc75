package urlpattern

import "slices"

// shorthand splits a pattern that is written as one URL into its components.
type shorthand struct {
	text   string
	tokens []token
	at     int // the first token of what is not yet split
	fields fields
}

// splitShorthand asks isSpecial whether a protocol's pattern matches a scheme such as http.
func splitShorthand(text string, isSpecial func(protocol string) bool) fields {
	s := &shorthand{text: text}
	s.tokens, _ = tokenize(text) // a component's own parser finds the faults that matter
	colon := s.find(":")
	absolute, special := s.is(colon, ":"), false
	if absolute {
		s.cut(protocol, colon)
		s.at++
		special = isSpecial(s.fields.text(protocol))
		s.fields.of[hostname], s.fields.of[port] = new(""), new("")
		switch {
		case s.is(s.at, "/") && s.is(s.at+1, "/"):
			s.at += len("//")
			s.authority()
		case special:
			s.authority()
		default:
			s.fields.of[pathname] = new("")
		}
	}
	switch end := s.find("?", "#"); {
	case end > s.at, !absolute && s.tokens[end].kind == tokenEnd:
		s.cut(pathname, end)
	case special && s.tokens[end].kind != tokenEnd:
		s.fields.of[pathname] = new("/")
	case absolute && s.tokens[end].kind != tokenEnd:
		s.fields.of[pathname] = new("")
	}
	if s.is(s.at, "?") {
		s.at++
		s.cut(search, s.find("#"))
	}
	if s.is(s.at, "#") {
		if s.fields.of[search] == nil && s.fields.of[pathname] != nil {
			s.fields.of[search] = new("")
		}
		s.at++
		s.cut(hash, len(s.tokens)-1)
	}
	return s.fields
}

func (s *shorthand) authority() {
	if at := s.find("@", "/", "?", "#"); s.is(at, "@") {
		if s.cut(username, s.find(":", "@")); s.at < at {
			s.at++
			s.cut(password, at)
		}
		s.at++
	}
	start := s.at
	end := s.find("[", ":", "/", "?", "#")
	for s.is(end, "[") { // the colons of an IPv6 address are not a port's
		s.at = end
		s.at = s.find("]", "/", "?", "#")
		end = s.find("[", ":", "/", "?", "#")
	}
	s.at = start
	if s.cut(hostname, end); s.is(end, ":") {
		s.at++
		s.cut(port, s.find("/", "?", "#"))
	}
}

// cut makes the tokens before end a component.
func (s *shorthand) cut(component, end int) {
	s.fields.of[component] = new(s.text[s.tokens[s.at].start:s.tokens[end].start])
	s.at = end
}

// find returns the first token outside braces that is one of separators, or else the last.
func (s *shorthand) find(separators ...string) int {
	depth := 0
	for i := s.at; ; i++ {
		switch kind := s.tokens[i].kind; {
		case kind == tokenEnd:
			return i
		case kind == tokenOpen:
			depth++
		case depth > 0 && kind == tokenClose:
			depth--
		case depth == 0 && slices.ContainsFunc(separators, func(separator string) bool { return s.is(i, separator) }):
			return i
		}
	}
}

// is reports whether a token is a separator, with no meaning as a pattern.
func (s *shorthand) is(i int, separator string) bool {
	t := s.tokens[i]
	if t.value != separator {
		return false
	}
	if t.kind == tokenModifier && i > 0 {
		return !slices.Contains([]tokenKind{tokenName, tokenRegexp, tokenClose, tokenAsterisk}, s.tokens[i-1].kind)
	}
	return t.kind != tokenRegexp
}
