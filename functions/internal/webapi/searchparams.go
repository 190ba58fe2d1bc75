package webapi

import (
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/dop251/goja"
	"github.com/nlnwa/whatwg-url/url"

	"github.com/ledgestore/ledge/functions/internal/js"
)

type searchParams struct {
	list  []param
	owner *url.Url // whose query this is, if any
}

func (p *searchParams) String() string { return encodeForm(p.list) }

func (s *Scope) searchParamsClass(name string) *js.Class[searchParams] {
	c := js.NewClass(s.Realm, name, s.newSearchParams)
	c.Getter("size", func(p *searchParams) any { return len(p.list) })
	c.Method("toString", func(p *searchParams, _ js.Call) goja.Value { return s.ToValue(p.String()) })
	c.Method("has", func(p *searchParams, call js.Call) goja.Value {
		match := s.matcher(call)
		return s.ToValue(slices.ContainsFunc(p.list, match))
	})
	c.Method("get", func(p *searchParams, call js.Call) goja.Value {
		if values := p.values(s.Text(call, 0)); values != nil {
			return s.ToValue(values[0])
		}
		return goja.Null()
	})
	c.Method("getAll", func(p *searchParams, call js.Call) goja.Value { return s.NewStrings(p.values(s.Text(call, 0))...) })
	c.Pairs("URLSearchParams Iterator", func(p *searchParams) js.PairAt { return p.at })

	edit := func(method string, change func(*searchParams, js.Call)) {
		c.Action(method, func(p *searchParams, call js.Call) {
			if change(p, call); p.owner != nil {
				p.owner.SetSearch(p.String())
			}
		})
	}
	edit("append", func(p *searchParams, call js.Call) { p.add(s.Text(call, 0), s.Text(call, 1)) })
	edit("set", func(p *searchParams, call js.Call) { p.set(s.Text(call, 0), s.Text(call, 1)) })
	edit("delete", func(p *searchParams, call js.Call) {
		match := s.matcher(call)
		p.list = slices.DeleteFunc(p.list, match)
	})
	edit("sort", func(p *searchParams, _ js.Call) {
		slices.SortStableFunc(p.list, func(a, b param) int {
			return slices.Compare(utf16.Encode([]rune(a.name)), utf16.Encode([]rune(b.name)))
		})
	})
	return c
}

func (s *Scope) newSearchParams(call js.Call) *searchParams {
	p, init := &searchParams{}, call.Argument(0)
	if object, ok := init.(*goja.Object); ok {
		s.EachPair(object, p.add)
	} else if !goja.IsUndefined(init) {
		p.list = parseForm(strings.TrimPrefix(init.String(), "?"))
	}
	return p
}

// matcher reads the arguments of has and delete: a name, and perhaps a value.
func (s *Scope) matcher(call js.Call) func(param) bool {
	name, anyValue, value := s.Text(call, 0), goja.IsUndefined(call.Argument(1)), call.Argument(1).String()
	return func(p param) bool { return p.name == name && (anyValue || p.value == value) }
}

func (p *searchParams) add(name, value string) { p.list = append(p.list, param{name, value}) }

func (p *searchParams) set(name, value string) {
	p.list = replaceAll(p.list, func(p param) bool { return p.name == name }, param{name, value})
}

// replaceAll puts item in the place of the first match, or last, and drops every match.
func replaceAll[T any](list []T, match func(T) bool, item T) []T {
	first := slices.IndexFunc(list, match)
	if first < 0 {
		return append(list, item)
	}
	return slices.Insert(slices.DeleteFunc(list, match), first, item)
}

func (p *searchParams) values(name string) (values []string) {
	for _, item := range p.list {
		if item.name == name {
			values = append(values, item.value)
		}
	}
	return values
}

func (p *searchParams) at(i int) (name string, value any, ok bool) {
	if i >= len(p.list) {
		return "", nil, false
	}
	return p.list[i].name, p.list[i].value, true
}
