package assets

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// glob is the text between the stars of a pattern.
type glob []string

func (g glob) matches(text string) bool {
	rest, ok := strings.CutPrefix(text, g[0])
	if len(g) == 1 {
		return ok && rest == ""
	}
	for i := 1; ok && i < len(g)-1; i++ {
		_, rest, ok = strings.Cut(rest, g[i])
	}
	return ok && strings.HasSuffix(rest, g[len(g)-1])
}

// pattern is a URL in _headers or _redirects, which may have one * and any :placeholders.
type pattern struct {
	withHost bool
	*regexp.Regexp
}

func parsePattern(text string) (p pattern, err error) {
	rest, withHost := strings.CutPrefix(text, "https://")
	switch {
	case !withHost && !strings.HasPrefix(text, "/"):
		return p, errors.New("a URL must start with / or https://")
	case strings.Count(text, "*") > 1:
		return p, errors.New("a URL may have only one *")
	case !strings.Contains(rest, "/"):
		rest += "/"
	}
	var expression strings.Builder
	segment := `[^/.]+` // while in the host
	for rest != "" {
		n := placeholderLength(rest)
		switch {
		case n > 0:
			fmt.Fprintf(&expression, "(?P<%s>%s)", rest[1:n], segment)
		case rest[0] == '*':
			expression.WriteString("(?P<splat>.*)")
		case rest[0] == '/':
			segment = `[^/]+`
			fallthrough
		default:
			expression.WriteString(regexp.QuoteMeta(rest[:1]))
		}
		rest = rest[max(n, 1):]
	}
	compiled, err := regexp.Compile("^" + expression.String() + "$")
	return pattern{withHost, compiled}, err
}

// placeholderLength measures the :name that text starts with, if any.
func placeholderLength(text string) int {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if len(text) < 2 || text[0] != ':' || strings.IndexByte(letters, text[1]) < 0 {
		return 0
	}
	return len(text) - len(strings.TrimLeft(text[1:], letters+"0123456789_"))
}

func isDynamic(text string) bool {
	for i := range len(text) {
		if text[i] == '*' || placeholderLength(text[i:]) > 0 {
			return true
		}
	}
	return false
}

// match returns nil, or what puts the parts that matched in place of their names.
func (p pattern) match(host, path string) *strings.Replacer {
	if p.withHost {
		path = host + path
	}
	values := p.FindStringSubmatch(path)
	if values == nil {
		return nil
	}
	// The longest name goes first, or :id would take the start of :idea.
	names := slices.SortedFunc(slices.Values(p.SubexpNames()[1:]), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, name := range names {
		pairs = append(pairs, ":"+name, values[p.SubexpIndex(name)])
	}
	return strings.NewReplacer(pairs...)
}

// escape percent-encodes every byte that keep refuses.
func escape(text string, keep func(byte) bool) string {
	var out []byte
	for _, c := range []byte(text) {
		if keep(c) {
			out = append(out, c)
		} else {
			out = fmt.Appendf(out, "%%%02X", c)
		}
	}
	return string(out)
}

// escapeURL spells what an author wrote as a browser would send it.
func escapeURL(text string) string {
	return escape(text, func(c byte) bool { return c > ' ' && c < 0x7f && strings.IndexByte("\"<>`", c) < 0 })
}
