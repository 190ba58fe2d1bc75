package node

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/charset"
	"github.com/ledgestore/ledge/functions/internal/js"
)

// toBytes encodes text as Buffer.from does, which refuses nothing: hex ends at
// its first bad digit, and base64 skips what it does not know.
func toBytes(text goja.String, encoding string) []byte {
	switch encoding {
	case "hex":
		digits := lowBytes(text)
		count, _ := hex.Decode(digits, digits)
		return digits[:count:count]
	case "base64", "base64url":
		return fromBase64(lowBytes(text))
	case "latin1", "ascii":
		return lowBytes(text)
	case "utf16le":
		return js.AppendUTF16(make([]byte, 0, 2*text.Length()), text)
	default:
		return []byte(text.String())
	}
}

func lowBytes(text goja.String) []byte {
	data := make([]byte, text.Length())
	for i := range data {
		data[i] = byte(text.CharAt(i))
	}
	return data
}

// fromBase64 takes either alphabet, and overwrites its input.
func fromBase64(text []byte) []byte {
	digits := text[:0]
scan:
	for _, c := range text {
		switch {
		case 'A' <= c && c <= 'Z', 'a' <= c && c <= 'z', '0' <= c && c <= '9', c == '+', c == '/':
			digits = append(digits, c)
		case c == '-':
			digits = append(digits, '+')
		case c == '_':
			digits = append(digits, '/')
		case c == '=':
			break scan
		}
	}
	if len(digits)%4 == 1 { // six bits are no byte
		digits = digits[:len(digits)-1]
	}
	data, _ := base64.RawStdEncoding.AppendDecode(nil, digits) // nothing is left that it could refuse
	return data
}

func (n *loader) toText(data []byte, encoding string) goja.Value {
	switch encoding {
	case "hex":
		return n.ToValue(hex.EncodeToString(data))
	case "base64":
		return n.ToValue(base64.StdEncoding.EncodeToString(data))
	case "base64url":
		return n.ToValue(base64.RawURLEncoding.EncodeToString(data))
	case "latin1":
		return n.ToValue(widen(data, 0xff))
	case "ascii":
		return n.ToValue(widen(data, 0x7f))
	case "utf16le":
		return js.FromUTF16(data)
	default:
		return n.ToValue(string(charset.RepairUTF8(data)))
	}
}

// widen makes a character of each byte.
func widen(data []byte, mask byte) string {
	var text strings.Builder
	text.Grow(len(data))
	for _, b := range data {
		text.WriteRune(rune(b & mask))
	}
	return text.String()
}

// clip shortens encoded text to at most room bytes without splitting a character.
func clip(data []byte, encoding string, room int) []byte {
	if len(data) <= room {
		return data
	}
	switch encoding {
	case "utf16le":
		room &^= 1
	case "utf8":
		for room > 0 && !utf8.RuneStart(data[room]) {
			room--
		}
	}
	return data[:room]
}
