package charset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"
)

// fromUTF16 is written out because x/text's cannot tell an error from a real U+FFFD.
func fromUTF16(bigEndian bool) converter {
	unit := binary.LittleEndian.Uint16
	if bigEndian {
		unit = binary.BigEndian.Uint16
	}
	const firstLowSurrogate = 0xDC00
	return func(data []byte, more bool) (text, rest []byte, valid bool) {
		text, valid = make([]byte, 0, len(data)/2), true
		for len(data) >= 2 {
			r, size := rune(unit(data)), 2
			if utf16.IsSurrogate(r) {
				if r < firstLowSurrogate && len(data) < 4 {
					break
				}
				if len(data) >= 4 {
					r = utf16.DecodeRune(r, rune(unit(data[2:])))
				}
				if utf16.RuneLen(r) == 2 {
					size = 4
				} else {
					r, valid = utf8.RuneError, false
				}
			}
			text, data = utf8.AppendRune(text, r), data[size:]
		}
		if more || len(data) == 0 {
			return text, data, valid
		}
		return utf8.AppendRune(text, utf8.RuneError), nil, false
	}
}

func fromTable(table *charmap.Charmap) converter {
	const lastControl = 0x9F
	return func(data []byte, _ bool) (text, rest []byte, valid bool) {
		text, valid = make([]byte, 0, len(data)), true
		for _, b := range data {
			r := table.DecodeByte(b)
			if r == utf8.RuneError && b <= lastControl { // x/text leaves out the standard's C1 controls
				r = rune(b)
			}
			text, valid = utf8.AppendRune(text, r), valid && r != utf8.RuneError
		}
		return text, nil, valid
	}
}

// fromMultibyte takes U+FFFD for the sign of an error, unless the data spells it.
func fromMultibyte(e encoding.Encoding) converter {
	decoder, replacement := e.NewDecoder(), []byte(string(utf8.RuneError))
	spelling, unspellable := e.NewEncoder().Bytes(replacement)
	return func(data []byte, more bool) (text, rest []byte, valid bool) {
		rest = data
		for err := transform.ErrShortDst; errors.Is(err, transform.ErrShortDst); {
			var written, read int
			text = slices.Grow(text, len(rest)+2*utf8.UTFMax)
			written, read, err = decoder.Transform(text[len(text):cap(text)], rest, !more)
			text, rest = text[:len(text)+written], rest[read:]
		}
		faults := bytes.Count(text, replacement)
		if faults > 0 && unspellable == nil {
			faults -= bytes.Count(data, spelling)
		}
		if !more {
			decoder.Reset()
		}
		return text, rest, faults <= 0
	}
}
