package urlpattern

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

func escapeRegexp(text string) string  { return escape(text, `.+*?^${}()[]|/\`) }
func escapePattern(text string) string { return escape(text, `+*?:{}()\`) }

func escape(text, special string) string {
	var out strings.Builder
	for _, c := range text {
		if strings.ContainsRune(special, c) {
			out.WriteByte('\\')
		}
		out.WriteRune(c)
	}
	return out.String()
}

// regexpOf returns an expression with one capture for each group.
func regexpOf(parts []part) string {
	var out strings.Builder
	for _, p := range parts {
		prefix, suffix := escapeRegexp(p.prefix), escapeRegexp(p.suffix)
		switch repeats := p.modifier == "*" || p.modifier == "+"; {
		case p.name == "":
			fmt.Fprintf(&out, "(?:%s)%s", escapeRegexp(p.value), p.modifier)
		case !repeats:
			fmt.Fprintf(&out, "(?:%s(%s)%s)%s", prefix, p.value, suffix, p.modifier)
		case prefix == "" && suffix == "":
			fmt.Fprintf(&out, "((?:%s)%s)", p.value, p.modifier)
		default:
			fmt.Fprintf(&out, "(?:%[1]s((?:%[2]s)(?:%[3]s%[1]s(?:%[2]s))*)%[3]s)", prefix, p.value, suffix)
			if p.modifier == "*" {
				out.WriteByte('?')
			}
		}
	}
	return "^" + strings.ReplaceAll(out.String(), "[^]+?", `[\s\S]+?`) + "$" // which goja can run in linear time
}

func (p part) isNumbered() bool { return p.name != "" && p.name[0] >= '0' && p.name[0] <= '9' }

// extendsName reports whether text, put after a group's name, would be read as more of it.
func extendsName(text string) bool {
	c, size := utf8.DecodeRuneInString(text)
	return size > 0 && continuesName(c)
}

// patternOf returns the normal form of the pattern that gives parts.
func patternOf(parts []part, s syntax) string {
	var out strings.Builder
	for i, p := range parts {
		var previous, next *part
		if i > 0 {
			previous = &parts[i-1]
		}
		if i+1 < len(parts) {
			next = &parts[i+1]
		}
		text, braced := escapePattern(p.value), p.modifier != ""
		if p.name != "" {
			braced = s.needsBraces(previous, p, next)
			text = escapePattern(p.prefix) + s.spellGroup(previous, p, braced) + escapePattern(p.suffix)
		}
		if braced {
			text = "{" + text + "}"
		}
		out.WriteString(text + p.modifier)
	}
	return out.String()
}

func (s syntax) needsBraces(previous *part, p part, next *part) bool {
	if p.suffix != "" || p.prefix != "" && p.prefix != s.prefix {
		return true
	}
	bare := !p.isNumbered() && p.value == s.segmentWildcard() && p.modifier == ""
	if bare && next != nil && next.prefix == "" && next.suffix == "" && (next.isNumbered() || next.name == "" && extendsName(next.value)) {
		return true
	}
	return p.prefix == "" && s.prefix != "" && previous != nil && previous.name == "" && strings.HasSuffix(previous.value, s.prefix)
}

func (s syntax) spellGroup(previous *part, p part, braced bool) string {
	switch {
	case !p.isNumbered() && p.value != s.segmentWildcard():
		return ":" + p.name + "(" + p.value + ")"
	case !p.isNumbered() && extendsName(p.suffix):
		return ":" + p.name + `\`
	case !p.isNumbered():
		return ":" + p.name
	case p.value == fullWildcard && (previous == nil || previous.name == "" || previous.modifier != "" || braced || p.prefix != ""):
		return "*" // elsewhere it would be read as a modifier
	}
	return "(" + p.value + ")"
}
