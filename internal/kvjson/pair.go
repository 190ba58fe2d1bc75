// Package kvjson reads and writes the JSON in which wrangler and Cloudflare's
// API move KV pairs in bulk: an array of pairs, or of keys. It holds one item
// in memory at a time.
package kvjson

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/ledgestore/ledge/kvstore/namespace"
)

// spelling is a pair as it is written.
type spelling struct {
	Key        *string         `json:"key"`
	Value      *string         `json:"value"`
	Base64     bool            `json:"base64,omitempty"`
	Expiration json.RawMessage `json:"expiration,omitempty"`
	TTL        json.RawMessage `json:"expiration_ttl,omitempty"`
	Metadata   json.RawMessage `json:"metadata,omitempty"`
}

func (s spelling) pair() (p namespace.Pair, err error) {
	if s.Key == nil || s.Value == nil {
		return p, errors.New(`a pair needs a "key" and a "value", both strings`)
	}
	p.Key, p.Value, p.Metadata = *s.Key, []byte(*s.Value), s.Metadata
	if s.Base64 {
		if p.Value, err = decodeBase64(*s.Value); err != nil {
			return p, fmt.Errorf("the value of %.80q is not base64: %w", p.Key, err)
		}
	}
	if p.Expiration, err = Seconds("expiration", unquote(s.Expiration)); err != nil {
		return p, err
	}
	p.TTL, err = Seconds("expiration_ttl", unquote(s.TTL))
	return p, err
}

// unquote returns the text of a number, which may be in quotes, or "" for null.
func unquote(number json.RawMessage) string {
	if string(number) == "null" {
		return ""
	}
	return strings.Trim(string(number), `"`)
}

// decodeBase64 takes either alphabet, padded or not, as wrangler does.
func decodeBase64(text string) ([]byte, error) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	return encoding.DecodeString(strings.TrimRight(text, "=\r\n"))
}

// maxSeconds is the year 9999, so a time in milliseconds is caught.
const maxSeconds = 253402300799

// Seconds parses an expiration or a TTL, dropping any fraction. Empty text is 0.
func Seconds(name, text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	n, err := json.Number(text).Float64()
	if err != nil || math.IsNaN(n) || n < 1 || n > maxSeconds {
		return 0, fmt.Errorf("%s must be a number of seconds from 1 to %d, not %.40q", name, int64(maxSeconds), text)
	}
	return int64(n), nil
}

// isText holds for a value that JSON can carry in at most twice its size.
func isText(value []byte) bool {
	return utf8.Valid(value) && !bytes.ContainsFunc(value, func(r rune) bool { return r < ' ' && r != '\n' && r != '\r' && r != '\t' })
}
