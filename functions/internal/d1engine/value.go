package d1engine

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

const maxSafeInteger = 1<<53 - 1

func parameters(encoded []json.RawMessage) ([]any, error) {
	values := make([]any, len(encoded))
	for i, text := range encoded {
		var err error
		if values[i], err = parameter(text); err != nil {
			return nil, fmt.Errorf("parameter %d must be a number, a string, a boolean, null or an array of bytes", i+1)
		}
	}
	return values, nil
}

// parameter decodes one. As on Cloudflare a number is a REAL, but an integer that
// a REAL would round stays whole.
func parameter(text json.RawMessage) (any, error) {
	switch text[0] {
	case 'n':
		return nil, nil
	case 't':
		return int64(1), nil
	case 'f':
		return int64(0), nil
	case '"':
		return decode[string](text)
	case '[':
		return decode[[]byte](text)
	}
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil && (n > maxSafeInteger || n < -maxSafeInteger) {
		return n, nil
	}
	return strconv.ParseFloat(string(text), 64)
}

func decode[T any](text []byte) (value T, _ error) {
	err := json.Unmarshal(text, &value)
	return value, err
}

// appendCell appends a value as JSON.
func appendCell(text []byte, cell any) []byte {
	switch v := cell.(type) {
	case int64:
		return strconv.AppendInt(text, v, 10)
	case float64:
		if !math.IsInf(v, 0) {
			return strconv.AppendFloat(text, v, 'g', -1, 64)
		}
	case string:
		return appendText(text, v)
	case []byte:
		return wire.AppendBlob(text, v)
	}
	return append(text, "null"...)
}

func appendText(text []byte, value string) []byte {
	if !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == utf8.RuneError }) {
		return append(append(append(text, '"'), value...), '"')
	}
	out := bytes.NewBuffer(text)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a string cannot fail
	return out.Bytes()[:out.Len()-1]
}

// appendLiteral appends the SQL that gives exactly this value, of this type.
func appendLiteral(sql []byte, cell any) []byte {
	switch v := cell.(type) {
	case int64:
		return strconv.AppendInt(sql, v, 10)
	case float64:
		literal := strings.Replace(strconv.FormatFloat(v, 'g', -1, 64), "Inf", "9e999", 1)
		if !strings.ContainsAny(literal, ".e") {
			literal += ".0"
		}
		return append(sql, literal...)
	case string:
		if strings.ContainsAny(v, "\x00\r") || !utf8.ValidString(v) { // sqlite3 reads a CRLF as a LF
			return append(appendLiteral(append(sql, "CAST("...), []byte(v)), " AS TEXT)"...)
		}
		return append(sql, quote(v, "'")...)
	case []byte:
		return append(hex.AppendEncode(append(sql, "X'"...), v), '\'')
	}
	return append(sql, "NULL"...)
}

func quote(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

func identifier(name string) string { return quote(name, `"`) }
