package rewriter

import (
	"fmt"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// charset is a document's encoding. Only what a script sees or adds is
// converted, so the rest keeps its bytes, valid or not.
type charset struct{ encoding.Encoding }

func charsetOf(contentType string) (charset, error) {
	_, params, _ := mime.ParseMediaType(contentType) // a malformed type names no charset
	label := params["charset"]
	if label == "" {
		return charset{unicode.UTF8}, nil
	}
	found, err := htmlindex.Get(label)
	if err != nil {
		return charset{}, fmt.Errorf("the charset %.50q is unknown", label)
	}
	if name, _ := htmlindex.Name(found); strings.HasPrefix(name, "utf-16") || name == "iso-2022-jp" || name == "replacement" {
		return charset{}, fmt.Errorf("the charset %.50q is not compatible with ASCII", label)
	}
	return charset{found}, nil
}

func (c charset) decode(data []byte) string {
	text, _ := c.decodePart(data, true)
	return text
}

// decodePart leaves a character that is cut short as the rest, unless data is the last.
func (c charset) decodePart(data []byte, last bool) (text string, rest []byte) {
	if c.Encoding == unicode.UTF8 && utf8.Valid(data) {
		return string(data), nil
	}
	out, rest := convert(c.NewDecoder(), data, last)
	return string(out), rest
}

func (c charset) encode(text string) []byte {
	data, _ := c.encodePart([]byte(text), true)
	return data
}

// encodePart writes what the charset lacks as character references.
func (c charset) encodePart(text []byte, last bool) (data, rest []byte) {
	if c.Encoding == unicode.UTF8 {
		return text, nil
	}
	return convert(encoding.HTMLEscapeUnsupported(c.NewEncoder()), text, last)
}

// convert runs a transformer that replaces bad input and keeps no state.
func convert(t transform.Transformer, in []byte, last bool) (out, rest []byte) {
	const longestCharacter = len("&#1114111;")
	piece := make([]byte, len(in)+longestCharacter)
	for {
		written, read, _ := t.Transform(piece, in, last) // fails only for lack of room or of input
		if out, in = append(out, piece[:written]...), in[read:]; read == 0 {
			return out, in
		}
	}
}
