package wrangler

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const maxFaultsShown = 10

// faults gathers what is wrong with a config, so that one run names it all.
type faults []string

func (f *faults) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

func (f *faults) summary() string {
	if more := len(*f) - maxFaultsShown; more > 0 {
		return fmt.Sprintf("%s; and %d more", strings.Join((*f)[:maxFaultsShown], "; "), more)
	}
	return strings.Join(*f, "; ")
}

// table is one object of a config. Reading a key removes it, so whatever is
// left at the end is what we do not support, and nothing is dropped in silence.
type table struct {
	prefix string // of its keys' names in messages, such as "limits."
	fields map[string]json.RawMessage
	faults *faults
}

func (t table) keys() []string { return slices.Sorted(maps.Keys(t.fields)) }

// take removes key and decodes its value, if it has one, as a T: which want describes.
func take[T any](t table, key, want string) (value T) {
	raw, ok := t.fields[key]
	delete(t.fields, key)
	if ok && json.Unmarshal(raw, &value) != nil {
		t.faults.add("%.80q must be %s, not %.40s", t.prefix+key, want, raw)
	}
	return value
}

func (t table) text(key string) string { return take[string](t, key, "a string") }

func (t table) required(key string) string {
	before := len(*t.faults)
	text := t.text(key)
	if text == "" && len(*t.faults) == before {
		t.faults.add("%q is missing", t.prefix+key)
	}
	return text
}

func (t table) table(key string) table {
	return table{t.prefix + key + ".", take[map[string]json.RawMessage](t, key, "an object"), t.faults}
}

func (t table) tables(key string) (list []table) {
	for i, fields := range take[[]map[string]json.RawMessage](t, key, "a list of objects") {
		list = append(list, table{fmt.Sprintf("%s%s[%d].", t.prefix, key, i), fields, t.faults})
	}
	return list
}

// finish refuses every key that was not read, unless it is harmless or asks for nothing.
func (t table) finish(harmless ...string) {
	for _, key := range t.keys() {
		var value any
		if slices.Contains(harmless, key) || (json.Unmarshal(t.fields[key], &value) == nil && empty(value)) {
			continue
		}
		t.faults.add("%.80q%s is not supported", t.prefix+key, bindingNames(value))
	}
}

// empty holds for what templates leave behind, such as {"bindings": []}.
func empty(value any) bool {
	switch v := value.(type) {
	case []any:
		return len(v) == 0
	case map[string]any:
		for _, field := range v {
			if !empty(field) {
				return false
			}
		}
		return true
	}
	return value == nil || value == false || value == ""
}

// bindingNames lists the bindings that value declares, as a script knows them.
func bindingNames(value any) string {
	var names []string
	var walk func(any)
	walk = func(value any) {
		switch v := value.(type) {
		case []any:
			for _, item := range v {
				walk(item)
			}
		case map[string]any:
			if name, ok := v["binding"].(string); ok {
				names = append(names, name)
			} else if name, ok := v["name"].(string); ok {
				names = append(names, name)
			}
			walk(v["bindings"])
			walk(v["producers"])
		}
	}
	if walk(value); len(names) == 0 {
		return ""
	}
	return fmt.Sprintf(" (binding %.200s)", strings.Join(names, ", "))
}
