// Package rewriter is Cloudflare's HTMLRewriter. It streams, and whatever no
// handler changes comes out byte for byte.
package rewriter

import (
	"reflect"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/rewriter/selector"
	"github.com/ledgestore/ledge/functions/internal/webapi"
)

// rewriter is the state of an HTMLRewriter.
type rewriter struct {
	selectors     []*selector.Selector // of elementRules
	elementRules  []rule
	documentRules []rule
}

type api struct {
	*webapi.Scope
	elements, endTags, comments, texts, doctypes, ends *tokenClass
}

// Install defines HTMLRewriter, which is built when it is first used.
func Install(scope *webapi.Scope) {
	js.Global(scope.Realm, "HTMLRewriter", func(name string) *js.Class[rewriter] {
		a := &api{Scope: scope}
		a.defineTokens()
		return a.rewriterClass(name)
	})
}

func (a *api) rewriterClass(name string) *js.Class[rewriter] {
	c := js.NewClass(a.Realm, name, func(js.Call) *rewriter { return &rewriter{} })
	c.Method("on", func(r *rewriter, call js.Call) goja.Value {
		a.Need(call, 2)
		parsed, err := selector.Parse(a.Text(call, 0))
		a.Must(err)
		handlers := call.Argument(1)
		r.elementRules = append(r.elementRules, rule{
			element:  a.member(handlers, "element", a.elements),
			comments: a.member(handlers, "comments", a.comments),
			text:     a.member(handlers, "text", a.texts),
		})
		r.selectors = append(r.selectors, parsed)
		return call.This
	})
	c.Method("onDocument", func(r *rewriter, call js.Call) goja.Value {
		a.Need(call, 1)
		handlers := call.Argument(0)
		r.documentRules = append(r.documentRules, rule{
			doctype:  a.member(handlers, "doctype", a.doctypes),
			comments: a.member(handlers, "comments", a.comments),
			text:     a.member(handlers, "text", a.texts),
			end:      a.member(handlers, "end", a.ends),
		})
		return call.This
	})
	c.Method("transform", func(r *rewriter, call js.Call) goja.Value { return a.transform(r, call.Argument(0)) })
	return c
}

func (a *api) transform(r *rewriter, response goja.Value) goja.Value {
	contentType, ok := a.ResponseHeader(response, "content-type")
	if !ok {
		panic(a.NewTypeError("HTMLRewriter can transform only a Response"))
	}
	if a.Option(response, "type").String() == "error" {
		panic(a.NewTypeError("HTMLRewriter cannot transform an error response"))
	}
	body := goja.Null()
	if input := a.TakeBody(response); input != nil {
		c, err := charsetOf(contentType)
		a.Must(err)
		s := &stream{realm: a.Realm, input: input, doc: newDocument(r, c)}
		s.start()
		body = a.NewStream(s)
	}
	rewritten := a.Construct(a.Get("Response"), body, response)
	if !goja.IsNull(body) {
		headers := rewritten.Get("headers")
		a.Invoke(a.Option(headers, "delete"), headers, a.ToValue("content-length"))
	}
	return rewritten
}

// member returns one of an object's handlers, or nil if it has no such.
func (a *api) member(handlers goja.Value, name string, class *tokenClass) handler {
	fn := a.Option(handlers, name)
	if fn == nil {
		return nil
	}
	return a.handler(name, fn, handlers, class)
}

// handler lends a script's function each unit, until its promise settles.
func (a *api) handler(name string, fn, this goja.Value, class *tokenClass) handler {
	if !js.IsFunction(fn) {
		panic(a.NewTypeError("the %s handler must be a function", name))
	}
	return func(u *unit) wait {
		lent := &loan{class: class, unit: u}
		result := a.Invoke(fn, this, class.Wrap(lent))
		if result.ExportType() != reflect.TypeFor[*goja.Promise]() {
			lent.unit = nil
			return nil
		}
		return func(resume func(thrown goja.Value)) {
			a.Await(result, func(ok bool, thrown goja.Value) {
				if lent.unit = nil; ok {
					thrown = nil
				}
				resume(thrown)
			})
		}
	}
}
