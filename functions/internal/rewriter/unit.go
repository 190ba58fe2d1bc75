package rewriter

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/rewriter/markup"
)

// unit is a token on its way through the handlers.
type unit struct {
	*markup.Token
	edits
	charset  charset
	modified bool // Raw is out of date

	text string // of a chunk of text
	last bool   // in its text node

	closing closing // of an element
}

// closing is what an element's handlers decided about its content and end tag.
type closing struct {
	edits   *edits
	name    []byte
	emptied bool
	handler handler
}

// bytes returns the token as it now stands.
func (u *unit) bytes() []byte {
	switch {
	case !u.modified:
		return u.Raw
	case u.Kind == markup.Comment:
		return fmt.Appendf(nil, "<!--%s-->", u.Data)
	case u.Kind == markup.EndTag:
		return fmt.Appendf(nil, "</%s>", u.Data)
	}
	tag := append([]byte("<"), u.Data...)
	for _, a := range u.Attributes() {
		tag = append(append(tag, ' '), a.Raw...)
	}
	if u.SelfClosing && len(u.Attributes()) > 0 {
		tag = append(tag, ' ') // or the slash would join an unquoted value
	}
	if u.SelfClosing {
		tag = append(tag, '/')
	}
	return append(tag, '>')
}

func (u *unit) endEdits() *edits {
	if u.closing.edits == nil {
		u.closing.edits = &edits{}
	}
	return u.closing.edits
}

func (u *unit) afterElement(c content) {
	if u.CanHaveContent() {
		u.endEdits().insertAfter(c)
	} else {
		u.insertAfter(c)
	}
}

func (u *unit) prepend(c content) {
	if u.CanHaveContent() {
		u.SelfClosing = false // which means nothing in HTML, and misleads once there is content
		u.insertAfter(c)
	}
}

func (u *unit) append(c content) {
	if u.CanHaveContent() {
		u.SelfClosing = false
		u.endEdits().insertBefore(c)
	}
}

// empty drops an element's content, with whatever has been added to it.
func (u *unit) empty() {
	if u.CanHaveContent() {
		u.after, u.closing.emptied = nil, true
	}
	if u.closing.edits != nil {
		u.closing.edits.before = nil
	}
}

func (u *unit) removeTags() { u.removed, u.endEdits().removed = true, true }

func (u *unit) rename(name string) error {
	data, err := u.encodeName("tag", name, "")
	if err != nil {
		return err
	}
	if first := markup.Lower(name[:1]); first < "a" || first > "z" {
		return errors.New("a tag's name must begin with an ASCII letter")
	}
	u.Attributes() // while Data still says where they begin
	u.Data, u.closing.name, u.modified = data, data, true
	return u.Err()
}

func (u *unit) renameEndTag(name string) error {
	u.Data, u.modified = u.charset.encode(name), true
	return nil
}

func (u *unit) encodeName(of, name, forbidden string) ([]byte, error) {
	data := u.charset.encode(name)
	switch i := strings.IndexAny(name, " \t\n\f\r/>"+forbidden); {
	case name == "":
		return nil, fmt.Errorf("the %s's name is empty", of)
	case i >= 0:
		return nil, fmt.Errorf("%q is not allowed in the %s's name", name[i], of)
	case u.charset.decode(data) != name:
		return nil, fmt.Errorf("the %s's name cannot be written in the document's charset", of)
	}
	return data, nil
}

// attributeKey is the form in which markup looks an attribute up.
func (u *unit) attributeKey(name string) string { return markup.Lower(u.charset.encode(name)) }

func (u *unit) setAttribute(name, value string) error {
	data, err := u.encodeName("attribute", markup.Lower(name), "=")
	if err != nil {
		return err
	}
	all, key := u.Attributes(), u.attributeKey(name)
	i := slices.IndexFunc(all, func(a markup.Attribute) bool { return a.Is(key) })
	if i < 0 {
		i, all = len(all), append(all, markup.Attribute{Name: data})
	}
	a := &all[i]
	a.Value = u.charset.encode(value)
	a.Raw = fmt.Appendf(nil, `%s="%s"`, a.Name, bytes.ReplaceAll(a.Value, []byte(`"`), []byte("&quot;")))
	u.SetAttributes(all)
	u.modified = true
	return u.Err()
}

func (u *unit) removeAttribute(name string) error {
	key := u.attributeKey(name)
	if _, ok := u.Attribute(key); !ok || u.Err() != nil {
		return u.Err()
	}
	u.SetAttributes(slices.DeleteFunc(u.Attributes(), func(a markup.Attribute) bool { return a.Is(key) }))
	u.modified = true
	return nil
}

func (u *unit) setComment(text string) error {
	if strings.Contains("--"+text, "-->") || strings.Contains(text, "--!>") {
		return errors.New("a comment's text must not close the comment")
	}
	u.Data, u.modified = u.charset.encode(text), true
	return nil
}
