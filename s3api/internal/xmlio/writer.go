// Package xmlio reads and writes the XML documents of the S3 protocol.
package xmlio

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ledgestore/ledge/internal/web"
)

const (
	declaration = `<?xml version="1.0" encoding="UTF-8"?>` + "\n"
	namespace   = ` xmlns="http://s3.amazonaws.com/doc/2006-03-01/"`

	// initialBytes holds any document that is not a list.
	initialBytes = 512
)

// Writer appends a document to one buffer, without reflection.
type Writer struct {
	buf  []byte
	root string
}

// NewWriter starts a document in S3's namespace.
func NewWriter(root string) *Writer { return start(root, namespace) }

// NewBareWriter starts a document in no namespace, as errors are sent.
func NewBareWriter(root string) *Writer { return start(root, "") }

func start(root, attributes string) *Writer {
	w := &Writer{buf: make([]byte, 0, initialBytes), root: root}
	w.raw(declaration, "<", root, attributes, ">")
	return w
}

// Grow makes room for n more bytes.
func (w *Writer) Grow(n int) { w.buf = slices.Grow(w.buf, n) }

// Open starts an element.
func (w *Writer) Open(name string) { w.buf = append(append(append(w.buf, '<'), name...), '>') }

// Close ends an element.
func (w *Writer) Close(name string) { w.buf = append(append(append(w.buf, "</"...), name...), '>') }

// Text writes an element that holds text exactly. Like S3, it spells control
// characters as references, which a strict XML 1.0 parser refuses: that is
// what a listing's encoding-type=url is for.
func (w *Writer) Text(name, text string) {
	w.Open(name)
	w.escape(text)
	w.Close(name)
}

// Optional is Text, unless text is empty.
func (w *Writer) Optional(name, text string) {
	if text != "" {
		w.Text(name, text)
	}
}

// Prose writes text that is meant for people, replacing what XML 1.0 forbids so
// that every parser can read it.
func (w *Writer) Prose(name, text string) {
	w.Text(name, strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			return utf8.RuneError
		}
		return r
	}, text))
}

// Quoted writes text between double quotes, as an ETag is sent.
func (w *Writer) Quoted(name, text string) {
	w.Open(name)
	w.raw("&quot;")
	w.escape(text)
	w.raw("&quot;")
	w.Close(name)
}

// Int writes an element that holds a number.
func (w *Writer) Int(name string, n int64) {
	w.Open(name)
	w.buf = strconv.AppendInt(w.buf, n, 10)
	w.Close(name)
}

// Bool writes an element that holds true or false.
func (w *Writer) Bool(name string, b bool) { w.Text(name, strconv.FormatBool(b)) }

// Time writes a time in whole seconds, so that it equals Last-Modified.
func (w *Writer) Time(name string, t time.Time) {
	w.Open(name)
	w.buf = t.UTC().AppendFormat(w.buf, time.RFC3339)
	w.buf = append(w.buf[:len(w.buf)-len("Z")], ".000Z"...)
	w.Close(name)
}

// User writes an Owner or an Initiator. A user's name is also its id.
func (w *Writer) User(name, user string) {
	w.Open(name)
	w.Text("ID", user)
	w.Text("DisplayName", user)
	w.Close(name)
}

// Tag writes a label of a bucket or an object.
func (w *Writer) Tag(key, value string) {
	w.Open("Tag")
	w.Text("Key", key)
	w.Text("Value", value)
	w.Close("Tag")
}

// Response ends the document and returns it with status 200.
func (w *Writer) Response() *web.Response {
	w.Close(w.root)
	return web.NewResponse(http.StatusOK, "application/xml", w.buf)
}

func (w *Writer) raw(pieces ...string) {
	for _, piece := range pieces {
		w.buf = append(w.buf, piece...)
	}
}

func (w *Writer) escape(text string) {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, string(utf8.RuneError))
	}
	for i := range len(text) {
		switch c := text[i]; {
		case c == '&':
			w.raw("&amp;")
		case c == '<':
			w.raw("&lt;")
		case c == '>':
			w.raw("&gt;")
		case c < ' ' && c != '\n':
			w.raw("&#")
			w.buf = append(strconv.AppendInt(w.buf, int64(c), 10), ';')
		default:
			w.buf = append(w.buf, c)
		}
	}
}
