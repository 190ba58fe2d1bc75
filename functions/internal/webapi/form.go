package webapi

import (
	"strconv"
	"strings"
)

// This is application/x-www-form-urlencoded as the URL Standard has it. net/url
// differs: it refuses a stray % or ;, loses the order, and escapes * but not ~.

type param struct{ name, value string }

func parseForm(text string) (list []param) {
	for field := range strings.SplitSeq(text, "&") {
		if field != "" {
			name, value, _ := strings.Cut(field, "=")
			list = append(list, param{formUnescape(name), formUnescape(value)})
		}
	}
	return list
}

func formUnescape(text string) string {
	return validText(percentDecode(strings.ReplaceAll(text, "+", " ")))
}

// percentDecode leaves a malformed escape as it is.
func percentDecode(text string) []byte {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if escaped, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(escaped), i+2
			}
		}
		out = append(out, c)
	}
	return out
}

func encodeForm(list []param) string {
	var out []byte
	for i, p := range list {
		if i > 0 {
			out = append(out, '&')
		}
		out = formEscape(append(formEscape(out, p.name), '='), p.value)
	}
	return string(out)
}

func formEscape(out []byte, text string) []byte {
	const hex = "0123456789ABCDEF"
	for _, c := range []byte(text) {
		switch {
		case c == ' ':
			out = append(out, '+')
		case 'a' <= c|0x20 && c|0x20 <= 'z', strings.IndexByte("0123456789*-._", c) >= 0:
			out = append(out, c)
		default:
			out = append(out, '%', hex[c>>4], hex[c&15])
		}
	}
	return out
}
