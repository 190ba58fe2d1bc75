package rewriter

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/rewriter/markup"
)

func (a *api) elementClass() *tokenClass {
	c := a.newTokenClass("Element")
	c.text("tagName", lowerName, (*unit).rename)
	c.getter("namespaceURI", func(u *unit) any { return u.Namespace.URI() })
	c.getter("removed", func(u *unit) any { return u.removed })
	a.defineAttributes(c)

	c.inserter("before", (*unit).insertBefore)
	c.inserter("after", (*unit).afterElement)
	c.inserter("prepend", (*unit).prepend)
	c.inserter("append", (*unit).append)
	c.inserter("setInnerContent", func(u *unit, inner content) {
		u.empty()
		u.prepend(inner)
	})
	c.inserter("replace", func(u *unit, replacement content) {
		u.empty()
		u.removeTags()
		u.replace(replacement)
	})
	c.chain("remove", func(u *unit, _ js.Call) {
		u.empty()
		u.removeTags()
	})
	c.chain("removeAndKeepContent", func(u *unit, _ js.Call) { u.removeTags() })
	c.Action("onEndTag", func(l *loan, call js.Call) {
		u := c.unit(l)
		if !u.CanHaveContent() {
			panic(a.NewTypeError("<%s> has no end tag", u.Name))
		}
		u.closing.handler = a.handler("end tag", call.Argument(0), goja.Undefined(), a.endTags)
	})
	return c
}

func (a *api) defineAttributes(c *tokenClass) {
	lookUp := func(l *loan, call js.Call) ([]byte, bool) {
		u := c.unit(l)
		value, ok := u.Attribute(u.attributeKey(a.Text(call, 0)))
		a.Must(u.Err())
		return value, ok
	}
	c.Method("getAttribute", func(l *loan, call js.Call) goja.Value {
		return a.ToValue(c.unit(l).textOrNull(lookUp(l, call)))
	})
	c.Method("hasAttribute", func(l *loan, call js.Call) goja.Value {
		_, ok := lookUp(l, call)
		return a.ToValue(ok)
	})
	c.chain("setAttribute", func(u *unit, call js.Call) { a.Must(u.setAttribute(a.Text(call, 0), a.Text(call, 1))) })
	c.chain("removeAttribute", func(u *unit, call js.Call) { a.Must(u.removeAttribute(a.Text(call, 0))) })
	c.getter("attributes", func(u *unit) any {
		var pairs []any
		for _, attribute := range u.Attributes() {
			pairs = append(pairs, a.NewStrings(markup.Lower(u.charset.decode(attribute.Name)), u.charset.decode(attribute.Value)))
		}
		a.Must(u.Err())
		list := a.NewArray(pairs...)
		return a.Invoke(list.GetSymbol(goja.SymIterator), list)
	})
}
