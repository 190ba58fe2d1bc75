// Package uri parses and escapes paths and queries by S3's rules.
package uri

import (
	"fmt"
	"net/url"
	"strings"
)

// maxParams leaves room for a presigned URL that carries user metadata.
const maxParams = 512

// Param is one decoded query parameter.
type Param struct{ Name, Value string }

// Query is a list of parameters in the order they were given.
type Query []Param

// ParseQuery decodes a query. Unlike net/url it keeps order, allows a
// semicolon and builds no map.
func ParseQuery(raw string) (Query, error) {
	if raw == "" {
		return nil, nil
	}
	count := strings.Count(raw, "&") + 1
	if count > maxParams {
		return nil, fmt.Errorf("there are more than %d query parameters", maxParams)
	}
	query := make(Query, 0, count)
	for pair := range strings.SplitSeq(raw, "&") {
		if pair == "" {
			continue
		}
		rawName, rawValue, _ := strings.Cut(pair, "=")
		name, err := url.QueryUnescape(rawName)
		if err != nil {
			return nil, err
		}
		value, err := url.QueryUnescape(rawValue)
		if err != nil {
			return nil, err
		}
		query = append(query, Param{name, value})
	}
	return query, nil
}

// Lookup returns the first value of name, and whether there is one.
func (q Query) Lookup(name string) (string, bool) {
	for _, p := range q {
		if p.Name == name {
			return p.Value, true
		}
	}
	return "", false
}

// Get returns the first value of name, or "" if there is none.
func (q Query) Get(name string) string {
	value, _ := q.Lookup(name)
	return value
}

// Has reports whether name is present, even without a value.
func (q Query) Has(name string) bool {
	_, ok := q.Lookup(name)
	return ok
}

// AppendPath appends s with everything escaped but A-Za-z0-9-._~ and "/".
func AppendPath(dst []byte, s string) []byte { return appendEscaped(dst, s, true) }

// AppendComponent is AppendPath, but escapes "/" too.
func AppendComponent(dst []byte, s string) []byte { return appendEscaped(dst, s, false) }

// EscapeListed escapes a key as a listing does under encoding-type=url: like a
// form value, but with its slashes kept.
func EscapeListed(s string) string {
	for i := range len(s) {
		if !unreserved(s[i]) && s[i] != '/' {
			return strings.ReplaceAll(url.QueryEscape(s), "%2F", "/")
		}
	}
	return s
}

func appendEscaped(dst []byte, s string, keepSlash bool) []byte {
	const digits = "0123456789ABCDEF"
	for i := range len(s) {
		if c := s[i]; unreserved(c) || keepSlash && c == '/' {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', digits[c>>4], digits[c&15])
		}
	}
	return dst
}

func unreserved(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' ||
		c == '-' || c == '.' || c == '_' || c == '~'
}

// CompareEscaped orders two strings as AppendComponent's results would sort.
func CompareEscaped(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return rank(a[i]) - rank(b[i])
		}
	}
	return len(a) - len(b)
}

// rank puts escaped bytes first, since "%" sorts before all that is unreserved.
func rank(c byte) int {
	if unreserved(c) {
		return 256 + int(c)
	}
	return int(c)
}
