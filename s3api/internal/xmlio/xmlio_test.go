package xmlio

import (
	"io"
	"strings"
	"testing"
	"time"
)

type note struct{ Key string }

func TestDecodeAcceptsDocumentsAsPeopleSaveThem(t *testing.T) {
	const plain = "<Note><Key>k</Key></Note>"
	for name, document := range map[string]string{
		"byte order mark":   "\uFEFF" + `<?xml version="1.0" encoding="UTF-8"?>` + plain,
		"UTF-16":            "\xff\xfe" + strings.Join(strings.Split(`<?xml version="1.0" encoding="UTF-16"?>`+plain, ""), "\x00") + "\x00",
		"CRLF and comments": "<!-- a -->\r\n<Note>\r\n <Key>k</Key>\r\n</Note>\r\n<!-- b -->\r\n",
		"default namespace": `<Note xmlns="http://example.com/"><Key>k</Key></Note>`,
		"prefix":            `<s3:Note xmlns:s3="urn:x"><s3:Key>k</s3:Key></s3:Note>`,
	} {
		var got note
		if err := Decode([]byte(document), "Note", &got); err != nil || got.Key != "k" {
			t.Errorf("%s: got %q, %v", name, got.Key, err)
		}
	}
}

func TestDecodeNamesWhatIsWrong(t *testing.T) {
	for document, want := range map[string]string{
		"":                "no <Note>",
		"text":            "outside the root",
		"<Other/>":        "must be <Note>",
		"<Note/><Note/>":  "follows",
		"<Note><Key>k":    "unexpected EOF",
		"<Note><a></b>":   "closed by",
		"<Note>&e;</Note": "entity",
		"<Note>" + strings.Repeat("<a>", maxDepth):     "nested",
		"<Note>" + strings.Repeat("<a/>", maxElements): "elements",
	} {
		if err := Decode([]byte(document), "Note", new(note)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", document, err, want)
		}
	}
}

func written(t *testing.T, w *Writer) []byte {
	t.Helper()
	document, err := io.ReadAll(w.Response().Body)
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestTextSurvivesAParserAndProseNeverBreaksOne(t *testing.T) {
	const text = "<a b=\"&amp;\">]]> é\t\r\n"
	w := NewWriter("Note")
	w.Text("Key", text)
	w.Prose("Message", "\x00\x1b\xff\uffff")
	var got note
	if err := Decode(written(t, w), "Note", &got); err != nil || got.Key != text {
		t.Errorf("got %q, %v", got.Key, err)
	}
}

func TestTimeIsWholeSecondsInUTC(t *testing.T) {
	w := NewWriter("Note")
	w.Time("At", time.Date(2026, 1, 2, 4, 4, 5, 999_000_000, time.FixedZone("", 3600)))
	if got := string(written(t, w)); !strings.Contains(got, "<At>2026-01-02T03:04:05.000Z</At>") {
		t.Error(got)
	}
}
