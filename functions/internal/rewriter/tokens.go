package rewriter

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/rewriter/markup"
	"github.com/ledgestore/ledge/functions/internal/streams"
)

// loan is a handler's argument. Its unit is taken back when the handler ends.
type loan struct {
	class *tokenClass
	unit  *unit
}

// tokenClass is the class of one kind of handler's argument.
type tokenClass struct {
	*js.Class[loan]
	api *api
}

func (a *api) newTokenClass(name string) *tokenClass {
	return &tokenClass{js.NewClass[loan](a.Realm, name, nil), a}
}

func (c *tokenClass) unit(l *loan) *unit {
	if l.class != c {
		panic(c.api.NewTypeError("Illegal invocation"))
	}
	if l.unit == nil {
		panic(c.api.NewTypeError("This content token is no longer valid: it lasts only as long as its handler."))
	}
	return l.unit
}

func (c *tokenClass) getter(name string, get func(*unit) any) {
	c.Getter(name, func(l *loan) any { return get(c.unit(l)) })
}

func (c *tokenClass) text(name string, get func(*unit) string, set func(*unit, string) error) {
	c.Property(name, func(l *loan) any { return get(c.unit(l)) }, func(l *loan, value goja.Value) {
		text := value.String()
		c.api.Must(set(c.unit(l), text))
	})
}

// chain defines a method that returns its receiver.
func (c *tokenClass) chain(name string, fn func(*unit, js.Call)) {
	c.Method(name, func(l *loan, call js.Call) goja.Value {
		fn(c.unit(l), call)
		return call.This
	})
}

func (c *tokenClass) inserter(name string, insert func(*unit, content)) {
	c.chain(name, func(u *unit, call js.Call) { insert(u, c.api.content(call)) })
}

// editable defines what comments, text and end tags have in common.
func (c *tokenClass) editable() *tokenClass {
	c.inserter("before", (*unit).insertBefore)
	c.inserter("after", (*unit).insertAfter)
	c.inserter("replace", (*unit).replace)
	c.chain("remove", func(u *unit, _ js.Call) { u.removed = true })
	c.getter("removed", func(u *unit) any { return u.removed })
	return c
}

// content reads a string, a ReadableStream or a Response, and its options.
func (a *api) content(call js.Call) content {
	a.Need(call, 1)
	value, c := call.Argument(0), content{html: a.Flag(call.Argument(1), "html")}
	if _, ok := a.ResponseHeader(value, "content-type"); ok {
		c.body = a.TakeBody(value)
	} else if js.As[streams.Readable](a.Realm, value) != nil {
		c.body = a.Source(value)
	} else {
		c.text = []byte(value.String())
	}
	return c
}

func lowerName(u *unit) string { return markup.Lower(u.charset.decode(u.Data)) }

func (a *api) defineTokens() {
	a.elements = a.elementClass()

	a.endTags = a.newTokenClass("EndTag").editable()
	a.endTags.text("name", lowerName, (*unit).renameEndTag)

	a.comments = a.newTokenClass("Comment").editable()
	a.comments.text("text", func(u *unit) string { return u.charset.decode(u.Data) }, (*unit).setComment)

	a.texts = a.newTokenClass("Text").editable()
	a.texts.getter("text", func(u *unit) any { return u.text })
	a.texts.getter("lastInTextNode", func(u *unit) any { return u.last })

	a.doctypes = a.newTokenClass("Doctype")
	a.doctypes.getter("name", func(u *unit) any {
		if name, _, _ := u.Declared(); name != nil {
			return markup.Lower(u.charset.decode(name))
		}
		return nil
	})
	a.doctypes.getter("publicId", func(u *unit) any {
		_, id, _ := u.Declared()
		return u.textOrNull(id, id != nil)
	})
	a.doctypes.getter("systemId", func(u *unit) any {
		_, _, id := u.Declared()
		return u.textOrNull(id, id != nil)
	})

	a.ends = a.newTokenClass("DocumentEnd")
	a.ends.inserter("append", (*unit).insertBefore)
}

func (u *unit) textOrNull(data []byte, ok bool) any {
	if !ok {
		return nil
	}
	return u.charset.decode(data)
}
