package webapi

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

const setCookie = "set-cookie" // the one header whose values cannot be joined

type headers struct {
	fields    web.Header
	immutable bool
	sorted    web.Header   // what iterators see; nil after a change
	object    *goja.Object // made when a message's headers are first asked for
}

func (s *Scope) headersClass(name string) *js.Class[headers] {
	c := js.NewClass(s.Realm, name, func(call js.Call) *headers { return s.newHeaders(call.Argument(0)) })
	c.Method("get", func(h *headers, call js.Call) goja.Value {
		if values := h.values(s.fieldName(s.Text(call, 0))); values != nil {
			return s.ToValue(strings.Join(values, ", "))
		}
		return goja.Null()
	})
	c.Method("getSetCookie", func(h *headers, _ js.Call) goja.Value { return s.NewStrings(h.values(setCookie)...) })
	c.Method("getAll", func(h *headers, call js.Call) goja.Value {
		if s.fieldName(s.Text(call, 0)) != setCookie {
			panic(s.NewTypeError(`getAll() can only be used with the header name "Set-Cookie"`))
		}
		return s.NewStrings(h.values(setCookie)...)
	})
	c.Method("has", func(h *headers, call js.Call) goja.Value {
		return s.ToValue(h.fields.Has(s.fieldName(s.Text(call, 0))))
	})
	c.Action("append", func(h *headers, call js.Call) {
		name, value := s.field(s.Text(call, 0), s.Text(call, 1))
		s.edit(h).Add(name, value)
	})
	c.Action("set", func(h *headers, call js.Call) {
		name, value := s.field(s.Text(call, 0), s.Text(call, 1))
		s.edit(h).Set(name, value)
	})
	c.Action("delete", func(h *headers, call js.Call) {
		name := s.fieldName(s.Text(call, 0))
		s.edit(h).Delete(name)
	})
	c.Pairs("Headers Iterator", (*headers).iterate)
	return c
}

// newHeaders makes mutable headers from a HeadersInit.
func (s *Scope) newHeaders(init goja.Value) *headers {
	if init == nil || goja.IsUndefined(init) {
		return &headers{}
	}
	if other := js.As[headers](s.Realm, init); other != nil {
		return &headers{fields: other.snapshot()}
	}
	object, ok := init.(*goja.Object)
	if !ok {
		panic(s.NewTypeError("headers must be an object or a list of pairs"))
	}
	h := &headers{}
	s.EachPair(object, func(name, value string) { h.fields.Add(s.field(name, value)) })
	return h
}

func (s *Scope) edit(h *headers) *web.Header {
	if h.immutable {
		panic(s.NewTypeError("Can't modify immutable headers. Copy the message first: new Request(request) or new Response(response.body, response)."))
	}
	h.sorted = nil
	return &h.fields
}

func (s *Scope) fieldName(name string) string {
	if !wire.IsToken(name) {
		panic(s.NewTypeError("Invalid header name: %.100q", name))
	}
	return strings.ToLower(name)
}

func (s *Scope) field(name, value string) (string, string) {
	name, value = s.fieldName(name), strings.Trim(value, " \t\r\n")
	if !wire.IsFieldValue(value) {
		panic(s.NewTypeError("Invalid header value for %.100q", name))
	}
	return name, value
}

func (h *headers) snapshot() web.Header { return slices.Clone(h.fields) }

func (h *headers) values(name string) (values []string) {
	for _, f := range h.fields {
		if f.Name == name {
			values = append(values, f.Value)
		}
	}
	return values
}

// iterate sees no later change, as on Cloudflare, where loops that delete or add headers rely on it.
func (h *headers) iterate() js.PairAt {
	if h.sorted == nil {
		h.sorted = sortAndCombine(h.snapshot())
	}
	sorted := h.sorted
	return func(i int) (name string, value any, ok bool) {
		if i >= len(sorted) {
			return "", nil, false
		}
		return sorted[i].Name, sorted[i].Value, true
	}
}

func sortAndCombine(fields web.Header) web.Header {
	slices.SortStableFunc(fields, func(a, b web.Field) int { return strings.Compare(a.Name, b.Name) })
	combined := make(web.Header, 0, len(fields))
	var values []string
	for i, f := range fields {
		values = append(values, f.Value)
		if i+1 == len(fields) || fields[i+1].Name != f.Name || f.Name == setCookie {
			combined.Add(f.Name, strings.Join(values, ", "))
			values = values[:0]
		}
	}
	return combined
}

// HeaderFields returns a copy of what a Headers holds, with names in lower case.
func (s *Scope) HeaderFields(value goja.Value) (fields web.Header, ok bool) {
	if h := js.As[headers](s.Realm, value); h != nil {
		return h.snapshot(), true
	}
	return nil, false
}

// SetHeader is headers.set(name, value). It throws unless target is a mutable Headers.
func (s *Scope) SetHeader(target goja.Value, name, value string) {
	h := js.As[headers](s.Realm, target)
	if h == nil {
		panic(s.NewTypeError("a Headers object was expected"))
	}
	s.edit(h).Set(s.field(name, value))
}
