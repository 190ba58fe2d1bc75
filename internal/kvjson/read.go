package kvjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ledgestore/ledge/kvstore/namespace"
)

// ErrMalformed means that the text is not the array expected. It comes wrapped
// with the place and the cause.
var ErrMalformed = errors.New("invalid bulk JSON")

// Unknown says what to do about a field that a pair does not have.
type Unknown bool

// Cloudflare ignores an unknown field, though it may be a misspelt expiry.
const (
	IgnoreUnknown Unknown = false
	RefuseUnknown Unknown = true
)

// Pairs yields the pairs of an array, and ends after any error.
func Pairs(r io.Reader, unknown Unknown) iter.Seq2[namespace.Pair, error] {
	return items(r, func(d *json.Decoder) (namespace.Pair, error) {
		if unknown == RefuseUnknown {
			d.DisallowUnknownFields()
		}
		var s spelling
		if err := d.Decode(&s); err != nil {
			return namespace.Pair{}, err
		}
		return s.pair()
	})
}

// Keys yields the keys of an array, and ends after any error. Each is a string,
// or an object with a "name", as in a listing.
func Keys(r io.Reader) iter.Seq2[string, error] {
	return items(r, func(d *json.Decoder) (key string, err error) {
		var text json.RawMessage
		if err := d.Decode(&text); err != nil {
			return "", err
		}
		var listed struct{ Name *string }
		switch {
		case text[0] == '"':
			err = json.Unmarshal(text, &key)
			return key, err
		case json.Unmarshal(text, &listed) == nil && listed.Name != nil:
			return *listed.Name, nil
		}
		return "", errors.New(`a key must be a string, or an object with a "name"`)
	})
}

func items[T any](r io.Reader, decode func(*json.Decoder) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		text := newTidier(transform.NewReader(r, transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)))
		decoder := json.NewDecoder(text)
		fail := func(place string, err error) {
			yield(*new(T), fmt.Errorf("%w: %s: %w", ErrMalformed, place, explain(err)))
		}
		if err := expect(decoder, json.Delim('['), "it must be an array"); err != nil {
			fail("at the start", err)
			return
		}
		n := 0
		for decoder.More() {
			n++
			text.startItem()
			item, err := decode(decoder)
			if err != nil {
				fail(fmt.Sprint("item ", n), err)
				return
			}
			if !yield(item, nil) {
				return
			}
		}
		if err := expect(decoder, json.Delim(']'), "the array is not closed"); err != nil {
			fail(fmt.Sprint("after item ", n), err)
		} else if err := expectEnd(decoder); err != nil {
			fail("at the end", err)
		}
	}
}

func expectEnd(decoder *json.Decoder) error {
	_, err := decoder.Token()
	if errors.Is(err, io.EOF) {
		return nil
	}
	if _, stray := errors.AsType[*json.SyntaxError](err); stray || err == nil {
		return errors.New("text follows the array")
	}
	return err
}

func expect(decoder *json.Decoder, want json.Token, otherwise string) error {
	token, err := decoder.Token()
	if errors.Is(err, io.EOF) || err == nil && token != want {
		return errors.New(otherwise)
	}
	return err
}

// explain restates errors that speak of Go.
func explain(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case ok && mismatch.Field == "":
		return fmt.Errorf("a pair must be an object, not a JSON %s", mismatch.Value)
	case ok:
		return fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return errors.New("the text is neither UTF-8 nor UTF-16 with a byte order mark: save it as UTF-8")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the text is cut short")
	}
	if field, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok { // it has no type
		return fmt.Errorf("a pair has no field %.80s, only key, value, base64, expiration, expiration_ttl and metadata", field)
	}
	return err
}
