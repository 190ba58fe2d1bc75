package selector

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

const space = " \t\n\f\r"

// scanner reads the tokens of CSS. Its first error ends the input, so that the
// parser unwinds with no checks of its own.
type scanner struct {
	rest string
	err  error
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf(format, args...)
	}
	s.rest = ""
}

func (s *scanner) unexpected() {
	if s.rest == "" {
		s.fail("it ends too soon")
	} else {
		s.fail("unexpected %.20q", s.rest)
	}
}

// at reports whether one of chars is next.
func (s *scanner) at(chars string) bool {
	return s.rest != "" && strings.IndexByte(chars, s.rest[0]) >= 0
}

func (s *scanner) take(token string) (ok bool) {
	s.rest, ok = strings.CutPrefix(s.rest, token)
	return ok
}

// close takes a closing bracket, which CSS supplies at the end of the input.
func (s *scanner) close(bracket string) {
	if !s.take(bracket) && s.rest != "" {
		s.unexpected()
	}
}

// skipSpace also skips comments, which do not count as space.
func (s *scanner) skipSpace() (spaced bool) {
	for {
		spaced = spaced || s.at(space)
		if s.rest = strings.TrimLeft(s.rest, space); !s.take("/*") {
			return spaced
		}
		_, s.rest, _ = strings.Cut(s.rest, "*/")
	}
}

func startsName(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c == '\\' || c >= utf8.RuneSelf
}

func (s *scanner) atIdentifier() bool {
	rest := strings.TrimPrefix(s.rest, "-")
	return rest != "" && (startsName(rest[0]) || rest[0] == '-')
}

func (s *scanner) identifier() string {
	if !s.atIdentifier() {
		s.unexpected()
	}
	var name []byte
	for s.rest != "" && (startsName(s.rest[0]) || s.at("-0123456789")) {
		name = s.appendChar(name)
	}
	return string(name)
}

// value reads a string or an identifier.
func (s *scanner) value() string {
	if !s.at(`'"`) {
		return s.identifier()
	}
	quote := s.rest[:1]
	var text []byte
	for s.take(quote); s.rest != "" && !s.take(quote); {
		if !s.take("\\\n") {
			text = s.appendChar(text)
		}
	}
	return string(text)
}

// appendChar reads one byte, or one escape.
func (s *scanner) appendChar(to []byte) []byte {
	const maxHexDigits = 6
	if s.take(`\`) {
		digits := min(len(s.rest)-len(strings.TrimLeft(s.rest, "0123456789abcdefABCDEF")), maxHexDigits)
		if code, err := strconv.ParseInt(s.rest[:digits], 16, 32); err == nil {
			if s.rest = s.rest[digits:]; s.at(space) {
				s.rest = s.rest[1:]
			}
			return utf8.AppendRune(to, rune(code))
		}
		if s.rest == "" {
			return utf8.AppendRune(to, utf8.RuneError)
		}
	}
	to, s.rest = append(to, s.rest[0]), s.rest[1:]
	return to
}
