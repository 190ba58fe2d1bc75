package rewriter

import (
	"slices"

	"github.com/ledgestore/ledge/functions/internal/loop"
)

// content is something that a script inserts: UTF-8, given whole or as a body.
type content struct {
	text []byte
	body loop.Source
	html bool
}

// edits are the changes to one token.
type edits struct {
	before      []content
	after       []content // the last added is nearest the token
	replacement content
	removed     bool
}

func (e *edits) insertBefore(c content) { e.before = append(e.before, c) }
func (e *edits) insertAfter(c content)  { e.after = append(e.after, c) }
func (e *edits) replace(c content)      { e.replacement, e.removed = c, true }

// output is the rewritten document that has not yet been read.
type output struct {
	charset charset
	ready   []byte
	queue   []insertion // what must wait for bodies
}

// insertion is a body that is being inserted, and the bytes that follow it.
type insertion struct {
	content
	following []byte
}

func (o *output) write(data []byte) {
	if n := len(o.queue); n > 0 {
		o.queue[n-1].following = append(o.queue[n-1].following, data...)
	} else {
		o.ready = append(o.ready, data...)
	}
}

func (o *output) insert(c content) {
	if c.body != nil {
		o.queue = append(o.queue, insertion{content: c})
	} else if len(c.text) > 0 {
		data, _ := o.charset.encodePart(c.escape(c.text), true)
		o.write(data)
	}
}

// writeEdited writes a token's bytes with the changes made to it.
func (o *output) writeEdited(raw []byte, e *edits) {
	for _, c := range e.before {
		o.insert(c)
	}
	if e.removed {
		o.insert(e.replacement)
	} else {
		o.write(raw)
	}
	for _, c := range slices.Backward(e.after) {
		o.insert(c)
	}
}

// fill takes a chunk of the first body in the queue.
func (o *output) fill(chunk []byte, last bool) {
	first := &o.queue[0]
	var data []byte
	data, first.text = o.charset.encodePart(append(first.text, first.escape(chunk)...), last)
	if o.ready = append(o.ready, data...); last {
		o.ready = append(o.ready, first.following...)
		*first, o.queue = insertion{}, o.queue[1:]
	}
}

func (c content) escape(text []byte) []byte {
	if c.html {
		return text
	}
	escaped := make([]byte, 0, len(text))
	for _, char := range text {
		switch char {
		case '<':
			escaped = append(escaped, "&lt;"...)
		case '>':
			escaped = append(escaped, "&gt;"...)
		case '&':
			escaped = append(escaped, "&amp;"...)
		default:
			escaped = append(escaped, char)
		}
	}
	return escaped
}
