package rewriter

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/rewriter/markup"
	"github.com/ledgestore/ledge/functions/internal/rewriter/selector"
)

// handler is a script's function. It returns a wait if it has not finished.
type handler func(*unit) wait

// wait calls resume once a handler has finished, with what it threw or nil.
type wait func(resume func(thrown goja.Value))

// rule is the handlers of one call of on, or of onDocument.
type rule struct{ element, comments, text, doctype, end handler }

// document applies rules to a stream of tokens. It builds no tree: as on
// Cloudflare, an element lasts until its own end tag or an ancestor's.
//
// A handler may be asynchronous, so a token becomes a list of steps, which the
// caller runs in order before it asks for the next.
type document struct {
	tokens  markup.Tokenizer
	token   markup.Token
	matcher *selector.Matcher
	out     output
	steps   []func() wait

	rules   []rule // those with selectors come first
	within  []int  // for each rule, how many of its elements are open
	open    []openElement
	named   map[string]int // counts open, so that a stray end tag costs no search
	emptied int            // open elements whose content is dropped

	inText  bool   // handlers have seen part of a text node
	partial []byte // of a character in it
}

func newDocument(r *rewriter, c charset) *document {
	d := &document{
		matcher: selector.NewMatcher(r.selectors, c.decode),
		out:     output{charset: c},
		rules:   slices.Concat(r.elementRules, r.documentRules),
		named:   map[string]int{},
	}
	d.within = make([]int, len(d.rules))
	for i := len(r.elementRules); i < len(d.rules); i++ {
		d.within[i] = 1
	}
	return d
}

// next takes a token, or returns false if the input has run out.
func (d *document) next() (ok bool, err error) {
	t := &d.token
	if !d.tokens.Next(t) {
		return false, nil
	}
	if t.Kind != markup.Text {
		d.endText()
	}
	switch t.Kind {
	case markup.Text:
		d.text(t.Raw, false)
	case markup.StartTag:
		err = d.startTag(t)
	case markup.EndTag:
		d.endTag(t)
	case markup.Comment:
		d.pass(t, d.active(func(r *rule) handler { return r.comments }))
	case markup.Doctype:
		d.pass(t, d.active(func(r *rule) handler { return r.doctype }))
	default:
		d.pass(t, nil)
	}
	return true, err
}

// finish lists the steps for the end of the document.
func (d *document) finish() {
	d.endText()
	u := d.newUnit(&markup.Token{})
	for _, h := range slices.Backward(d.active(func(r *rule) handler { return r.end })) {
		d.call(h, u)
	}
	d.then(func() { d.out.writeEdited(nil, &u.edits) })
}

func (d *document) active(pick func(*rule) handler) (handlers []handler) {
	for i, n := range d.within {
		if n > 0 && pick(&d.rules[i]) != nil {
			handlers = append(handlers, pick(&d.rules[i]))
		}
	}
	return handlers
}

func (d *document) newUnit(t *markup.Token) *unit { return &unit{Token: t, charset: d.out.charset} }

func (d *document) call(h handler, u *unit) {
	d.steps = append(d.steps, func() wait { return h(u) })
}

// then runs fn after the steps that are listed so far.
func (d *document) then(fn func()) {
	d.steps = append(d.steps, func() wait { fn(); return nil })
}

func (d *document) emit(u *unit) {
	if d.emptied == 0 {
		d.out.writeEdited(u.bytes(), &u.edits)
	}
}

// pass shows a token to handlers, and then writes it. With none it returns nil.
func (d *document) pass(t *markup.Token, handlers []handler) *unit {
	if len(handlers) == 0 && len(d.steps) == 0 {
		if d.emptied == 0 {
			d.out.write(t.Raw)
		}
		return nil
	}
	u := d.newUnit(t)
	for _, h := range handlers {
		d.call(h, u)
	}
	d.then(func() { d.emit(u) })
	return u
}

func (d *document) text(raw []byte, last bool) {
	handlers := d.active(func(r *rule) handler { return r.text })
	if len(handlers) == 0 {
		d.pass(&d.token, nil)
		return
	}
	if len(d.partial) > 0 {
		raw = append(d.partial, raw...)
	}
	text, rest := d.out.charset.decodePart(raw, last)
	d.partial, d.inText = slices.Clone(rest), !last
	if text != "" || last {
		u := d.pass(&markup.Token{Raw: raw[:len(raw)-len(rest)]}, handlers)
		u.text, u.last = text, last
	}
}

// endText gives handlers the chunk, usually empty, that ends a text node.
func (d *document) endText() {
	if d.inText {
		d.text(nil, true)
	}
}
