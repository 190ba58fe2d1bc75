package rewriter

import (
	"fmt"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/rewriter/markup"
)

// openElement is one whose end tag has not come.
type openElement struct {
	name    string
	watched []int // the rules that follow its content
	closing closing
}

func (d *document) startTag(t *markup.Token) error {
	if max(len(d.open), d.tokens.Islands()) >= limits.HTMLDepth {
		return fmt.Errorf("more than %d elements are open at once", limits.HTMLDepth)
	}
	var handlers []handler
	var watched []int
	for _, i := range d.matcher.Open(t) {
		if r := &d.rules[i]; r.element != nil {
			handlers = append(handlers, r.element)
		}
		if r := &d.rules[i]; r.text != nil || r.comments != nil {
			watched = append(watched, i)
		}
	}
	u := d.pass(t, handlers)
	if u != nil {
		u.removed = d.emptied > 0
	}
	if !t.CanHaveContent() {
		d.matcher.Close()
		return t.Err()
	}
	d.open = append(d.open, openElement{name: t.Name, watched: watched})
	d.named[t.Name]++
	for _, i := range watched {
		d.within[i]++
	}
	if len(handlers) > 0 {
		d.then(func() {
			if d.open[len(d.open)-1].closing = u.closing; u.closing.emptied {
				d.emptied++
			}
		})
	}
	return t.Err()
}

func (d *document) endTag(t *markup.Token) {
	var u *unit
	for closed := d.named[t.Name] == 0; !closed; {
		e := d.pop()
		closed = e.name == t.Name
		if c := e.closing; c.edits != nil || c.name != nil || c.emptied || c.handler != nil {
			if u == nil {
				u = d.newUnit(t)
			}
			d.close(c, u)
		}
	}
	if u == nil {
		d.pass(t, nil)
	} else {
		d.then(func() { d.emit(u) })
	}
}

func (d *document) pop() openElement {
	last := len(d.open) - 1
	e := d.open[last]
	d.open[last], d.open = openElement{}, d.open[:last]
	d.matcher.Close()
	if d.named[e.name]--; d.named[e.name] == 0 {
		delete(d.named, e.name)
	}
	for _, i := range e.watched {
		d.within[i]--
	}
	return e
}

// close applies what was decided at an element's start to the tag that ends it.
func (d *document) close(c closing, tag *unit) {
	d.then(func() {
		if c.emptied {
			d.emptied--
		}
		if c.edits != nil {
			tag.edits = *c.edits
		}
		if c.name != nil {
			tag.Data, tag.modified = c.name, true
		}
	})
	if c.handler != nil {
		d.call(c.handler, tag)
	}
}
