package wire

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/web"
)

// The runner applies these checks to tell the script's author what is wrong.
// The server applies them again, because it does not trust the runner.

// Check reports whether the request's head is valid HTTP within the limits.
func (m *Request) Check() error {
	switch {
	case !IsToken(m.Method) || len(m.Method) > limits.URLBytes:
		return fmt.Errorf("invalid method %.40q", m.Method)
	case len(m.URL) > limits.URLBytes:
		return fmt.Errorf("the URL is longer than %d KiB", limits.URLBytes>>10)
	}
	return checkHeader(m.Header)
}

// Check reports whether the response's head is valid HTTP within the limits.
func (m *Response) Check() error {
	if m.Status < 200 && m.Status != http.StatusSwitchingProtocols || m.Status > 599 {
		return fmt.Errorf("status %d cannot be sent", m.Status)
	}
	if !IsFieldValue(m.StatusText) || len(m.StatusText) > limits.StatusTextBytes {
		return fmt.Errorf("status text %.40q cannot be sent", m.StatusText)
	}
	return checkHeader(m.Header)
}

func checkHeader(h web.Header) error {
	size := 0
	for _, f := range h {
		if !IsToken(f.Name) || f.Name != strings.ToLower(f.Name) || !IsFieldValue(f.Value) {
			return fmt.Errorf("invalid header %.40q", f.Name)
		}
		size += len(f.Name) + len(f.Value)
	}
	if size > limits.HeaderBytes {
		return fmt.Errorf("the headers are larger than %d KiB", limits.HeaderBytes>>10)
	}
	return nil
}

// IsToken reports whether s can be a method or a header's name.
func IsToken(s string) bool {
	for _, c := range []byte(s) {
		letter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if !letter && strings.IndexByte("-0123456789!#$%&'*+.^_`|~", c) < 0 {
			return false
		}
	}
	return s != ""
}

// IsFieldValue reports whether s can be a header's value.
func IsFieldValue(s string) bool { return !strings.ContainsAny(s, "\x00\r\n") }
