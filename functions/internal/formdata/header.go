package formdata

import "strings"

// These read a Content-Type or a Content-Disposition as the MIME Sniffing
// Standard does. mime.ParseMediaType refuses much that clients send, such as a
// boundary with an unquoted "=".

// Essence returns a header's value without its parameters, in lower case.
func Essence(header string) string {
	essence, _, _ := strings.Cut(header, ";")
	return strings.ToLower(strings.TrimSpace(essence))
}

// Parameter returns the first parameter of a header with a name, in any case.
func Parameter(header, name string) (value string, found bool) {
	_, rest, _ := strings.Cut(header, ";")
	for {
		end := strings.IndexAny(rest, "=;")
		if end < 0 {
			return "", false
		}
		key, bare := strings.TrimSpace(rest[:end]), rest[end] == ';'
		if rest = rest[end+1:]; bare {
			continue
		}
		if value, rest = cutValue(rest); strings.EqualFold(key, name) {
			return value, true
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
