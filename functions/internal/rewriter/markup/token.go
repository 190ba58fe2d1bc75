package markup

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Kind is what a token is.
type Kind int

// The kinds of token.
const (
	Text Kind = iota
	StartTag
	EndTag
	Comment
	Doctype
	Stray // what a browser drops: "</>", the brackets of CDATA, a tag cut short
)

// Token is a piece of a document. Its bytes last until the tokenizer is next fed.
type Token struct {
	Kind Kind
	Raw  []byte
	Data []byte // a tag's name as written, a comment's text, or what follows "<!doctype"

	Name        string // of a tag, in lower case
	Namespace   Namespace
	SelfClosing bool

	attributes []Attribute
	parsed     bool
}

// Attribute is as it was written, with character references left alone.
type Attribute struct{ Raw, Name, Value []byte }

const space = " \t\n\f\r"

func isSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\n' || c == '\f' || c == '\r' }
func endsName(c byte) bool { return isSpace(c) || c == '/' || c == '>' }
func isLetter(c byte) bool { return 'a' <= lower(c) && lower(c) <= 'z' }

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// Lower folds case as HTML does, in ASCII only.
func Lower[T string | []byte](text T) string {
	folded := make([]byte, 0, 32)
	for i := range len(text) {
		folded = append(folded, lower(text[i]))
	}
	return atom.String(folded)
}

// Is reports whether the attribute has a name, which is given in lower case.
func (a Attribute) Is(name string) bool {
	return len(a.Name) == len(name) && begins(a.Name, name) == yes
}

// CanHaveContent reports whether a start tag opens an element that an end tag closes.
func (t *Token) CanHaveContent() bool {
	if t.Namespace != HTML {
		return !t.SelfClosing
	}
	switch t.Name {
	case "area", "base", "basefont", "bgsound", "br", "col", "embed", "hr", "img", "input", "keygen", "link", "meta", "param", "source", "track", "wbr":
		return false
	}
	return true
}

// Attribute returns the value of the first attribute with a lower-case name.
func (t *Token) Attribute(name string) (value []byte, ok bool) {
	all := t.Attributes()
	if i := slices.IndexFunc(all, func(a Attribute) bool { return a.Is(name) }); i >= 0 {
		return all[i].Value, true
	}
	return nil, false
}

// SetAttributes replaces the attributes, and leaves Raw as it was.
func (t *Token) SetAttributes(all []Attribute) { t.attributes, t.parsed = all, true }

// Attributes returns those of a start tag. Most tags are never asked, so they
// are split only now. Once they have been, see Err.
func (t *Token) Attributes() []Attribute {
	if t.parsed {
		return t.attributes
	}
	t.parsed = true
	rest := t.Raw[len("<")+len(t.Data) : len(t.Raw)-len(">")]
	for t.Err() == nil {
		if rest = bytes.TrimLeft(rest, space+"/"); len(rest) == 0 {
			break
		}
		var a Attribute
		a, rest = cutAttribute(rest)
		t.attributes = append(t.attributes, a)
	}
	return t.attributes
}

// Err says whether the tag has more attributes than Attributes will return.
func (t *Token) Err() error {
	if len(t.attributes) > limits.HTMLAttributes {
		return fmt.Errorf("a tag has more than %d attributes", limits.HTMLAttributes)
	}
	return nil
}

func cutAttribute(text []byte) (a Attribute, rest []byte) {
	name := text[:1+until(text[1:], space+"/=")] // even "=" may begin a name
	rest, assigned := bytes.CutPrefix(bytes.TrimLeft(text[len(name):], space), []byte("="))
	if rest = bytes.TrimLeft(rest, space); !assigned || len(rest) == 0 {
		return Attribute{Raw: name, Name: name}, rest
	}
	value, rest, quoted := cutQuoted(rest)
	if !quoted {
		n := until(rest, space)
		value, rest = rest[:n], rest[n:]
	}
	return Attribute{Raw: text[:len(text)-len(rest)], Name: name, Value: value}, rest
}

// until counts the bytes before the first of stops, or all of them.
func until(text []byte, stops string) int {
	if i := bytes.IndexAny(text, stops); i >= 0 {
		return i
	}
	return len(text)
}

func cutQuoted(text []byte) (value, rest []byte, ok bool) {
	if len(text) == 0 || text[0] != '"' && text[0] != '\'' {
		return nil, text, false
	}
	value, rest, _ = bytes.Cut(text[1:], text[:1])
	return value, rest, true
}

// Declared returns the parts of a doctype. Those that it lacks are nil.
func (t *Token) Declared() (name, publicID, systemID []byte) {
	rest := bytes.TrimLeft(t.Data, space)
	if len(rest) == 0 {
		return nil, nil, nil
	}
	n := until(rest, space)
	name, rest = rest[:n], bytes.TrimLeft(rest[n:], space)
	identifier := func() (id []byte) {
		id, rest, _ = cutQuoted(bytes.TrimLeft(rest, space))
		return id
	}
	keyword := string(rest[:min(len(rest), len("public"))])
	if rest = rest[len(keyword):]; strings.EqualFold(keyword, "public") {
		publicID = identifier()
	}
	if publicID != nil || strings.EqualFold(keyword, "system") {
		systemID = identifier()
	}
	return name, publicID, systemID
}
