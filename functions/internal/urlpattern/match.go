package urlpattern

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/weburl"
)

// match is a URL that fits a pattern.
type match struct {
	inputs []any
	values [components]string
	groups [components][]goja.Value
}

// match returns nil for a URL that does not fit, or that is not valid.
func (a api) match(p *pattern, call js.Call) *match {
	m, ok := a.subject(call.Argument(0), a.optional(call.Argument(1)))
	for c := 0; ok && c < components; c++ {
		m.groups[c], ok = p[c].match(m.values[c])
	}
	if !ok {
		return nil
	}
	return m
}

func (a api) subject(input goja.Value, base *string) (m *match, valid bool) {
	if a.isInit(input, base) {
		f, given := a.fields(input), a.NewObject()
		for c, text := range f.of {
			if text != nil {
				a.Put(given, componentName(c), *text)
			}
		}
		if f.baseURL != nil {
			a.Put(given, "baseURL", *f.baseURL)
		}
		values, err := f.asURL()
		return &match{inputs: []any{given}, values: values}, err == nil
	}
	text, parse := input.String(), weburl.Parse
	m = &match{inputs: []any{text}}
	if base != nil {
		baseURL, err := weburl.Parse(*base)
		if err != nil {
			return nil, false
		}
		m.inputs, parse = append(m.inputs, *base), baseURL.Parse
	}
	u, err := parse(text)
	if err != nil {
		return nil, false
	}
	m.values = split(u)
	return m, true
}

func (a api) result(p *pattern, m *match) goja.Value {
	result := a.NewObject()
	a.Put(result, "inputs", a.NewArray(m.inputs...))
	for c := range p {
		groups, entry := a.NewObject(), a.NewObject()
		for i, name := range p[c].names {
			a.Put(groups, name, m.groups[c][i])
		}
		a.Put(entry, "input", m.values[c])
		a.Put(entry, "groups", groups)
		a.Put(result, componentName(c), entry)
	}
	return result
}
