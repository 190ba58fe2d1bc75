package webapi

import (
	"encoding/base64"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

const asciiSpace = " \t\n\f\r"

func (s *Scope) btoa(call js.Call) goja.Value {
	text := s.Text(call, 0)
	data := make([]byte, 0, len(text))
	for _, r := range text {
		if r > 0xFF {
			panic(s.Events.Exception("InvalidCharacterError", "btoa() can only encode characters in the Latin1 range"))
		}
		data = append(data, byte(r))
	}
	return s.ToValue(base64.StdEncoding.EncodeToString(data))
}

func (s *Scope) atob(call js.Call) goja.Value {
	data, ok := forgivingBase64(s.Text(call, 0))
	if !ok {
		panic(s.Events.Exception("InvalidCharacterError", "atob() was called with invalid base64"))
	}
	units := make([]uint16, len(data))
	for i, b := range data {
		units[i] = uint16(b)
	}
	return goja.StringFromUTF16(units)
}

// forgivingBase64 decodes as the Infra Standard says.
func forgivingBase64(text string) (data []byte, ok bool) {
	text = strings.Map(func(r rune) rune {
		if strings.ContainsRune(asciiSpace, r) {
			return -1
		}
		return r
	}, text)
	if len(text)%4 == 0 {
		text = strings.TrimSuffix(strings.TrimSuffix(text, "="), "=")
	}
	data, err := base64.RawStdEncoding.DecodeString(text)
	return data, err == nil
}
