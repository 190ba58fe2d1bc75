package web

import (
	"slices"
	"strings"
)

// Field is one header line. Its name is always in lower case.
type Field struct{ Name, Value string }

// Header is a list of fields in the order they were given. Its methods take
// lower-case names. A list beats a map at the size of real requests.
type Header []Field

// Lookup returns the values of name joined by commas, and whether there is any.
func (h Header) Lookup(name string) (value string, ok bool) {
	var joined []byte
	for _, f := range h {
		switch {
		case f.Name != name:
		case !ok:
			value, ok = f.Value, true
		default:
			joined = append(append(joined, ','), f.Value...)
		}
	}
	if joined != nil {
		value += string(joined)
	}
	return value, ok
}

// Get returns the values of name joined by commas, or "" if there is none.
func (h Header) Get(name string) string {
	value, _ := h.Lookup(name)
	return value
}

// Has reports whether name is present, even with an empty value.
func (h Header) Has(name string) bool {
	return slices.ContainsFunc(h, func(f Field) bool { return f.Name == name })
}

// Lists reports whether token is among the comma-separated values of name, in any case.
func (h Header) Lists(name, token string) bool {
	for item := range strings.SplitSeq(h.Get(name), ",") {
		if strings.EqualFold(strings.TrimSpace(item), token) {
			return true
		}
	}
	return false
}

// Add appends a field.
func (h *Header) Add(name, value string) { *h = append(*h, Field{name, value}) }

// Set makes value the only one of name.
func (h *Header) Set(name, value string) {
	h.Delete(name)
	h.Add(name, value)
}

// Delete removes every field called name.
func (h *Header) Delete(name string) {
	*h = slices.DeleteFunc(*h, func(f Field) bool { return f.Name == name })
}
