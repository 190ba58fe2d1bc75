// Package mimetype reads a Content-Type or a Content-Disposition much as the
// MIME Sniffing Standard does. mime.ParseMediaType refuses a lot that clients
// send, such as a boundary with an unquoted "=".
package mimetype

import (
	"iter"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Essence returns a header's value without its parameters, in lower case.
func Essence(header string) string {
	essence, _, _ := strings.Cut(header, ";")
	return strings.ToLower(strings.TrimSpace(essence))
}

// Parameter returns the first parameter of a header with a name, which is in lower case.
func Parameter(header, name string) (value string, found bool) {
	for key, value := range parameters(header) {
		if key == name {
			return value, true
		}
	}
	return "", false
}

// Normal returns a Content-Type in its standard spelling, or "" if it is not one.
func Normal(header string) string {
	essence := Essence(header)
	if kind, subtype, _ := strings.Cut(essence, "/"); !wire.IsToken(kind) || !wire.IsToken(subtype) {
		return ""
	}
	parts, seen := []string{essence}, map[string]bool{}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	for name, value := range parameters(header) {
		if !wire.IsToken(value) {
			value = `"` + escape(value) + `"`
		}
		if wire.IsToken(name) && !seen[name] {
			parts, seen[name] = append(parts, name+"="+value), true
		}
	}
	return strings.Join(parts, ";")
}

func parameters(header string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		_, rest, _ := strings.Cut(header, ";")
		for {
			end := strings.IndexAny(rest, "=;")
			if end < 0 {
				return
			}
			name, bare := strings.ToLower(strings.TrimSpace(rest[:end])), rest[end] == ';'
			if rest = rest[end+1:]; bare {
				continue
			}
			var value string
			if value, rest = cutValue(rest); !yield(name, value) {
				return
			}
		}
	}
}

func cutValue(text string) (value, rest string) {
	text, quoted := strings.CutPrefix(strings.TrimLeft(text, " \t"), `"`)
	if !quoted {
		value, rest, _ = strings.Cut(text, ";")
		return strings.TrimSpace(value), rest
	}
	var unquoted []byte
	i := 0
	for ; i < len(text) && text[i] != '"'; i++ {
		// Browsers do not escape a backslash, so before any other character it is the name's own.
		if strings.HasPrefix(text[i:], `\"`) || strings.HasPrefix(text[i:], `\\`) {
			i++
		}
		unquoted = append(unquoted, text[i])
	}
	_, rest, _ = strings.Cut(text[i:], ";")
	return string(unquoted), rest
}
