package kvjson

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strconv"

	"github.com/ledgestore/ledge/kvstore/namespace"
)

// Array builds an array of pairs, one to a line. Its text can be read from the
// buffer while it grows.
type Array struct {
	bytes.Buffer
	Pairs int
}

// Add appends a pair. A value that is not text is spelled in base64.
func (a *Array) Add(p namespace.Pair) error {
	s := spelling{Key: &p.Key, Base64: !isText(p.Value), Expiration: number(p.Expiration), TTL: number(p.TTL), Metadata: p.Metadata}
	if s.Base64 {
		s.Value = new(base64.StdEncoding.EncodeToString(p.Value))
	} else {
		s.Value = new(string(p.Value))
	}
	if a.Pairs++; a.Pairs == 1 {
		a.WriteString("[\n")
	} else {
		a.WriteString(",\n")
	}
	encoder := json.NewEncoder(a)
	encoder.SetEscapeHTML(false) // it would push metadata over its limit
	if err := encoder.Encode(s); err != nil {
		return err
	}
	a.Truncate(a.Len() - len("\n"))
	return nil
}

// End closes the array.
func (a *Array) End() {
	if a.Pairs == 0 {
		a.WriteString("[")
	}
	a.WriteString("\n]\n")
}

func number(n int64) json.RawMessage {
	if n == 0 {
		return nil
	}
	return strconv.AppendInt(nil, n, 10)
}
