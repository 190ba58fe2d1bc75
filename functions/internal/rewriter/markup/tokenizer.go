// Package markup splits HTML into tokens as it arrives. The tokens' raw bytes,
// put together, are exactly the input.
//
// The tokenizer of x/net/html will not do here: it blocks for its input, and
// holds each run of text whole.
package markup

import (
	"bytes"
	"fmt"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Tokenizer is fed a document in chunks. Its zero value is ready for use.
type Tokenizer struct {
	buffer []byte
	unread []byte // the end of buffer
	last   bool   // no more will be fed

	// How far the search for the end of an unfinished token has got, so that
	// small chunks do not make it quadratic.
	searched int
	tag      tagState

	mode    mode
	closer  string // "</name", which ends raw text
	foreign []island
}

// Feed adds input, once Next has run out.
func (z *Tokenizer) Feed(data []byte, last bool) error {
	if len(z.unread) > limits.HTMLTokenBytes {
		return fmt.Errorf("a tag or comment is longer than %d MiB", limits.HTMLTokenBytes>>20)
	}
	if len(z.unread) < len(z.buffer) {
		z.buffer = append(z.buffer[:0], z.unread...)
	}
	z.buffer = append(z.buffer, data...)
	z.unread, z.last = z.buffer, last
	return nil
}

// Finished reports whether the whole document has been returned.
func (z *Tokenizer) Finished() bool { return z.last && len(z.unread) == 0 }

// Next sets t to the next token, or returns false if the input has run out.
// A run of text may come as several tokens.
func (z *Tokenizer) Next(t *Token) bool {
	*t = Token{attributes: t.attributes[:0]}
	if len(z.unread) == 0 {
		return false
	}
	n := z.text()
	if n == 0 {
		n = z.markup(t)
	}
	if n == 0 {
		return false
	}
	t.Raw, z.unread = z.unread[:n:n], z.unread[n:]
	z.searched, z.tag = 0, inTagName
	switch t.Kind {
	case StartTag:
		z.enter(t)
	case EndTag:
		z.leave(t)
	}
	return true
}

// markup reads what text stopped at. It returns its length, or 0 if that is not yet known.
func (z *Tokenizer) markup(t *Token) int {
	in := z.unread
	switch {
	case z.mode == cdata && begins(in, cdataEnd) == yes:
		t.Kind, z.mode = Stray, normal
		return len(cdataEnd)
	case z.mode != normal && (z.mode == cdata || beginsTag(in, z.closer) != yes), opensMarkup(in) != yes:
		return 0
	case isLetter(in[1]):
		return z.readTag(t, StartTag, len("<"))
	case in[1] == '?':
		return z.readToBracket(t, Comment, len("<"))
	case in[1] == '!':
		return z.readDeclaration(t)
	case isLetter(in[2]):
		return z.readTag(t, EndTag, len("</"))
	case in[2] == '>':
		t.Kind = Stray
		return len("</>")
	}
	return z.readToBracket(t, Comment, len("</"))
}

func (z *Tokenizer) readDeclaration(t *Token) int {
	const comment, doctype, cdataStart = "<!--", "<!doctype", "<![CDATA["
	switch in := z.unread; {
	case begins(in, comment) == yes:
		return z.readComment(t)
	case begins(in, doctype) == yes:
		return z.readToBracket(t, Doctype, len(doctype))
	case z.namespace() != HTML && bytes.HasPrefix(in, []byte(cdataStart)):
		t.Kind, z.mode = Stray, cdata
		return len(cdataStart)
	}
	// None of those holds a ">", so waiting for one also waits for them.
	return z.readToBracket(t, Comment, len("<!"))
}

// nextBracket returns the length up to and including the next ">", or 0.
func (z *Tokenizer) nextBracket() int {
	i := bytes.IndexByte(z.unread[z.searched:], '>')
	if i < 0 {
		z.searched = len(z.unread)
		return 0
	}
	z.searched += i + 1
	return z.searched
}

func (z *Tokenizer) readToBracket(t *Token, kind Kind, start int) int {
	t.Kind = kind
	if n := z.nextBracket(); n > 0 {
		t.Data = z.unread[start : n-1]
		return n
	}
	t.Data = z.unread[start:]
	return z.remainder()
}

func (z *Tokenizer) readComment(t *Token) int {
	const start = len("<!--")
	t.Kind = Comment
	for n := z.nextBracket(); n > 0; n = z.nextBracket() {
		if bytes.HasSuffix(z.unread[:n], []byte("-->")) { // "<!-->" is whole
			t.Data = z.unread[start:max(start, n-len("-->"))]
			return n
		}
		if text, ok := bytes.CutSuffix(z.unread[start:n], []byte("--!>")); ok {
			t.Data = text
			return n
		}
	}
	for _, begun := range []string{"--!", "--", "-", ""} {
		if text, ok := bytes.CutSuffix(z.unread[start:], []byte(begun)); ok {
			t.Data = text
			break
		}
	}
	return z.remainder()
}

// remainder is the length of a token that has no end in the input so far.
func (z *Tokenizer) remainder() int {
	if z.last {
		return len(z.unread)
	}
	return 0
}
