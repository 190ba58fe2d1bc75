package kvjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ledgestore/ledge/kvstore/namespace"
)

func readPairs(r io.Reader, unknown Unknown) (all []namespace.Pair, _ error) {
	for p, err := range Pairs(r, unknown) {
		if err != nil {
			return all, err
		}
		all = append(all, p)
	}
	return all, nil
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = `// seed data
[
  {"key": "é/😀", "value": "// kept, ] \" /* too */  \\", "expiration_ttl": "60", "expiration": null,},
  /* either ** alphabet */ {"key": "b", "value": "-_8", "base64": true, "expiration": 2e9},
  {"key": "c", "value": "+/8=", "base64": true, "metadata": [1,]}, // last
] // end`
	want := []namespace.Pair{
		{Key: "é/😀", Value: []byte(`// kept, ] " /* too */  \`), Attributes: namespace.Attributes{TTL: 60}},
		{Key: "b", Value: []byte{0xfb, 0xff}, Attributes: namespace.Attributes{Expiration: 2e9}},
		{Key: "c", Value: []byte{0xfb, 0xff}, Attributes: namespace.Attributes{Metadata: json.RawMessage("[1 ]")}},
	}
	utf16 := func(order unicode.Endianness) io.Reader {
		return transform.NewReader(strings.NewReader(text), unicode.UTF16(order, unicode.UseBOM).NewEncoder())
	}
	for name, file := range map[string]io.Reader{
		"plain":        strings.NewReader(text),
		"BOM and CRLF": strings.NewReader("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")),
		"UTF-16LE":     utf16(unicode.LittleEndian),
		"UTF-16BE":     utf16(unicode.BigEndian),
	} {
		if got, err := readPairs(iotest.OneByteReader(file), RefuseUnknown); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAnErrorNamesThePlaceAndTheCause(t *testing.T) {
	const good = `{"key":"a","value":"b"}`
	for text, want := range map[string]string{
		``:                               "at the start: it must be an array",
		good:                             "at the start: it must be an array",
		`[` + good:                       "after item 1: the array is not closed",
		`[` + good + `,`:                 "after item 1: the array is not closed",
		`[{"key":"a`:                     "item 1: the text is cut short",
		`[` + good + good + `]`:          "item 2: expected comma",
		`[] x`:                           "at the end: text follows the array",
		`[][]`:                           "at the end: text follows the array",
		`[] /* `:                         "a comment is not closed",
		`[/]`:                            "a / starts no comment",
		`[` + good + `,"a"]`:             "item 2: a pair must be an object",
		`[{"key":"a"}]`:                  `needs a "key" and a "value"`,
		`[{"key":"a","value":1}]`:        `"value" cannot be a JSON number`,
		"[{\"key\":\"caf\xe9\"}]":        "save it as UTF-8",
		`[{"ttl":60}]`:                   `no field "ttl"`,
		`[{"expiration":1 2}]`:           "item 1: invalid character",
		"[" + strings.Repeat("[", 20000): "depth",

		`[{"key":"a","value":"!","base64":true}]`:             "not base64",
		`[{"key":"a","value":"","expiration_ttl":"soon"}]`:    "expiration_ttl must be a number of seconds",
		`[{"key":"a","value":"","expiration":1900000000000}]`: "expiration must be a number of seconds",
	} {
		if _, err := readPairs(strings.NewReader(text), RefuseUnknown); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", text, err, want)
		}
	}
	if got, err := readPairs(strings.NewReader(`[{"key":"a","value":"b","ttl":60}]`), IgnoreUnknown); len(got) != 1 || err != nil {
		t.Errorf("an unknown field that may be ignored: got %v, %v", got, err)
	}
}

func TestTheDecoderSeesNoLongRunOfSpaces(t *testing.T) {
	gap := strings.Repeat(" \r\n/**/\t//\n", 10_000)
	got, err := io.ReadAll(newTidier(strings.NewReader("[" + gap + `"  "` + gap + "]" + gap)))
	if want := `[ "  " ]`; string(got) != want || err != nil {
		t.Errorf("got %.40q, %v, want %q", got, err, want)
	}
}

func TestKeysAreStringsOrAListing(t *testing.T) {
	var got []string
	var last error
	for key, err := range Keys(strings.NewReader(`[ "a", {"name": "b", "expiration": 1}, 7, "c"]`)) {
		got, last = append(got, key), err
	}
	if !slices.Equal(got, []string{"a", "b", ""}) || !errors.Is(last, ErrMalformed) {
		t.Errorf("got %q, %v", got, last)
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", `"`, `\`, "//", "/*", ",]", " ", "\r\n", "<", "\u2028", "\ufeff", "😀", "\x00", "\xff"}
	text := func(choices int) (s string) {
		for range random.IntN(6) {
			s += pieces[random.IntN(choices)]
		}
		return s
	}
	for size := range 40 {
		var array Array
		var want []namespace.Pair
		for range size {
			p := namespace.Pair{Key: text(len(pieces) - 1), Value: []byte(text(len(pieces)))}
			if random.IntN(2) == 0 {
				p.Attributes = namespace.Attributes{Metadata: json.RawMessage(`{"a":"<b>"}`), Expiration: random.Int64N(3), TTL: random.Int64N(3)}
			}
			if err := array.Add(p); err != nil {
				t.Fatal(err)
			}
			want = append(want, p)
		}
		array.End()
		if got, err := readPairs(bytes.NewReader(array.Bytes()), RefuseUnknown); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s read as %+v, %v", array.Bytes(), got, err)
		}
	}
}
