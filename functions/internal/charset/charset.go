// Package charset decodes the encodings of the Encoding Standard, a chunk at a time.
package charset

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// ByteOrderMark is U+FEFF in UTF-8.
const ByteOrderMark = "\uFEFF"

// Decoder turns a stream of bytes into text.
type Decoder struct {
	// Name is the encoding's own, whichever label chose it.
	Name string

	convert  converter
	stripBOM bool
	begun    bool   // the stream is past where a byte order mark can be
	partial  []byte // the start of a character that the next call finishes
}

// converter returns data as UTF-8, with U+FFFD for what is not valid. If more
// is to come, it leaves an unfinished character in rest. text may be part of data.
type converter func(data []byte, more bool) (text, rest []byte, valid bool)

// NewDecoder returns the decoder that a label names, or nil if there is none.
func NewDecoder(label string, keepBOM bool) *Decoder {
	label = strings.Trim(label, " \t\n\f\r")
	encoding, err := htmlindex.Get(label)
	if err != nil || strings.ContainsFunc(label, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil
	}
	name, _ := htmlindex.Name(encoding) // it came from the same index
	d := &Decoder{Name: name, stripBOM: !keepBOM && strings.HasPrefix(name, "utf-")}
	switch table, isTable := encoding.(*charmap.Charmap); {
	case name == "replacement":
		return nil
	case name == "utf-8":
		d.convert = fromUTF8
	case name == "utf-16le", name == "utf-16be":
		d.convert = fromUTF16(name == "utf-16be")
	case name == "iso-8859-8-i":
		d.convert = fromTable(charmap.ISO8859_8)
	case isTable:
		d.convert = fromTable(table)
	case name == "gbk": // the standard reads it as its superset
		d.convert = fromMultibyte(simplifiedchinese.GB18030)
	default:
		d.convert = fromMultibyte(encoding)
	}
	return d
}

// Decode returns the text of the next bytes, and whether they were all valid.
// Unless there are more, the next call begins a new stream.
func (d *Decoder) Decode(data []byte, more bool) (text string, valid bool) {
	if len(d.partial) > 0 {
		data = slices.Concat(d.partial, data)
	}
	decoded, rest, valid := d.convert(data, more)
	atStart := !d.begun
	d.partial, d.begun = bytes.Clone(rest), more && (d.begun || len(decoded) > 0)
	if atStart && d.stripBOM {
		decoded = bytes.TrimPrefix(decoded, []byte(ByteOrderMark))
	}
	return string(decoded), valid
}

// RepairUTF8 replaces what is invalid in data. Valid data is returned as it is.
func RepairUTF8(data []byte) []byte {
	text, _, _ := fromUTF8(data, false)
	return text
}

func fromUTF8(data []byte, more bool) (text, rest []byte, valid bool) {
	for i := max(0, len(data)-utf8.UTFMax+1); more && i < len(data); i++ {
		if !utf8.FullRune(data[i:]) {
			data, rest = data[:i], data[i:]
		}
	}
	if valid = utf8.Valid(data); !valid {
		data, _ = unicode.UTF8.NewDecoder().Bytes(data) // it replaces, and never fails
	}
	return data, rest, valid
}
