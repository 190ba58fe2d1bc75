// Package cors holds a bucket's rules for requests from other origins, and
// answers browsers by them. The rules grant no access: they only say which
// pages may read an answer that the request would get anyway.
package cors

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"
)

// Limits on a configuration, as on AWS.
const (
	maxRules   = 100
	maxIDChars = 255
)

// ErrIncomplete means that a configuration lacks a part that it must have.
var ErrIncomplete = errors.New("the CORS configuration is incomplete")

// Rule allows some origins some requests. An origin or a header may hold one
// "*", which stands for any text.
type Rule struct {
	ID      string   `json:"id,omitempty"`
	Origins []string `json:"origins"`
	Methods []string `json:"methods"`
	Headers []string `json:"headers,omitempty"`         // that a request may send
	Expose  []string `json:"expose,omitempty"`          // headers that a page may read
	MaxAge  *int     `json:"max_age_seconds,omitempty"` // of a preflight's answer
}

// Check says what is wrong with a configuration, if anything.
func Check(rules []Rule) error {
	switch {
	case len(rules) == 0:
		return fmt.Errorf("%w: it has no rule", ErrIncomplete)
	case len(rules) > maxRules:
		return fmt.Errorf("a bucket can have %d CORS rules at most", maxRules)
	}
	for i := range rules {
		if err := rules[i].check(); err != nil {
			return fmt.Errorf("rule %d: %w", i+1, err)
		}
	}
	return nil
}

func (r *Rule) check() error {
	switch {
	case len(r.Origins) == 0 || len(r.Methods) == 0:
		return fmt.Errorf("%w: a rule needs an allowed origin and an allowed method", ErrIncomplete)
	case utf8.RuneCountInString(r.ID) > maxIDChars:
		return fmt.Errorf("an ID can have %d characters at most", maxIDChars)
	case r.MaxAge != nil && *r.MaxAge < 0:
		return errors.New("the maximum age cannot be negative")
	}
	for _, method := range r.Methods {
		if !isMethod(method) {
			return fmt.Errorf("the method %q is not one of GET, HEAD, PUT, POST and DELETE", method)
		}
	}
	for _, pattern := range slices.Concat(r.Origins, r.Headers) {
		if strings.Count(pattern, "*") > 1 {
			return fmt.Errorf("%q has more than one wildcard", pattern)
		}
	}
	for _, name := range slices.Concat(r.Headers, r.Expose) {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("%q is not the name of a header", name)
		}
	}
	for _, name := range r.Expose {
		if strings.Contains(name, "*") {
			return fmt.Errorf("the exposed header %q cannot have a wildcard", name)
		}
	}
	return nil
}

func isMethod(method string) bool {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodPut, http.MethodPost, http.MethodDelete:
		return true
	default:
		return false
	}
}

func (r *Rule) allows(origin, method string, headers []string) bool {
	refused := func(header string) bool { return !matchesAny(r.Headers, header) }
	return slices.Contains(r.Methods, method) && matchesAny(r.Origins, origin) && !slices.ContainsFunc(headers, refused)
}

// matchesAny ignores case, which counts neither in a host nor in a header's name.
func matchesAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, suffix, wild := strings.Cut(pattern, "*")
		if !wild {
			return strings.EqualFold(pattern, text)
		}
		return len(text) >= len(prefix)+len(suffix) &&
			strings.EqualFold(text[:len(prefix)], prefix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
	})
}
