package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// maxDepth is that of a condition's list of values.
const maxDepth = 6

// object is a JSON object. Its values are objects, []any and strings, since a
// policy treats a number or a boolean as its text.
type object map[string]any

// decode is stricter than json.Unmarshal, which would let the second of two
// Conditions silently replace the first.
func decode(text string) (object, error) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	value, err := decodeValue(d, maxDepth)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, fmt.Errorf("in the JSON near line %d: %w", 1+strings.Count(text[:d.InputOffset()], "\n"), err)
	}
	root, ok := value.(object)
	if _, err := d.Token(); !ok || !errors.Is(err, io.EOF) {
		return nil, errors.New("it must be one JSON object")
	}
	return root, nil
}

func decodeValue(d *json.Decoder, depth int) (any, error) {
	token, err := d.Token()
	if err != nil {
		return nil, err
	}
	var value any
	switch _, nests := token.(json.Delim); {
	case token == nil:
		return nil, errors.New("null is not a value")
	case !nests:
		return fmt.Sprint(token), nil
	case depth == 0:
		return nil, fmt.Errorf("values are nested more than %d deep", maxDepth)
	case token == json.Delim('{'):
		value, err = decodeMembers(d, depth-1)
	default:
		value, err = decodeItems(d, depth-1)
	}
	if err == nil {
		_, err = d.Token() // the closing bracket
	}
	return value, err
}

func decodeMembers(d *json.Decoder, depth int) (object, error) {
	members := object{}
	for d.More() {
		token, err := d.Token()
		if err != nil {
			return nil, err
		}
		name := fmt.Sprint(token)
		if members[name] != nil {
			return nil, fmt.Errorf("%.64q is given twice", name)
		}
		if members[name], err = decodeValue(d, depth); err != nil {
			return nil, err
		}
	}
	return members, nil
}

func decodeItems(d *json.Decoder, depth int) (items []any, err error) {
	for d.More() {
		item, err := decodeValue(d, depth)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// names is sorted, so that the same fault is always the one reported.
func (o object) names() []string { return slices.Sorted(maps.Keys(o)) }

func (o object) only(known ...string) error {
	for _, name := range o.names() {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%.64q is not one of %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// listOf accepts one T, or a list of at least one.
func listOf[T any](value any) (list []T, ok bool) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		t, ok := item.(T)
		if !ok {
			return nil, false
		}
		list = append(list, t)
	}
	return list, len(list) > 0
}

func stringsOf(name string, value any) ([]string, error) {
	list, ok := listOf[string](value)
	if !ok {
		return nil, fmt.Errorf("%.100s must be a string, or a list of one or more", name)
	}
	return list, nil
}
