package intl

import (
	"slices"

	"github.com/dop251/goja"
	"golang.org/x/text/language"

	"github.com/ledgestore/ledge/functions/internal/intl/locale"
	"github.com/ledgestore/ledge/functions/internal/js"
)

// service is what every Intl object has.
type service struct {
	resolved []any      // the names and values of resolvedOptions, in turn
	bound    goja.Value // its format or compare
}

// report adds to resolvedOptions, unless value is "". A costly one may be a func() goja.Value.
func (s *service) report(name string, value any) {
	if value != "" {
		s.resolved = append(s.resolved, name, value)
	}
}

func (s *service) self() *service { return s }

// serviceOf is a pointer to a struct that embeds service.
type serviceOf[T any] interface {
	*T
	self() *service
}

func newClass[T any, P serviceOf[T]](a *api, name string, supports supportTest, construct func(locales, options goja.Value) *T) *js.Class[T] {
	c := js.NewClass[T](a.Realm, name, nil)
	proto := a.Prototype(c.Constructor)
	// Unlike a Web API's constructor, this one also works without new.
	c.Constructor = a.ToValue(func(call goja.ConstructorCall) *goja.Object {
		object := c.Wrap(construct(call.Argument(0), call.Argument(1)))
		if call.NewTarget != nil {
			js.Check(object.SetPrototype(call.This.Prototype()))
		}
		return object
	}).ToObject(a.Runtime)
	js.Check(c.Constructor.Set("prototype", proto))
	a.Hide(c.Constructor, "name", name)
	a.Hide(proto, "constructor", c.Constructor)
	c.Method("resolvedOptions", func(this *T, _ js.Call) goja.Value {
		options := a.NewObject()
		for pair := range slices.Chunk(P(this).self().resolved, 2) {
			value := pair[1]
			if compute, ok := value.(func() goja.Value); ok {
				value = compute()
			}
			js.Check(options.Set(pair[0].(string), value))
		}
		return options
	})
	c.Static("supportedLocalesOf", func(call js.Call) goja.Value {
		return a.tagList(slices.DeleteFunc(a.locales(call.Argument(0)), func(t language.Tag) bool { return !supports(t) }))
	})
	return c
}

// defineBound defines a method that works without its object, as in list.map(f.format).
func defineBound[T any, P serviceOf[T]](a *api, c *js.Class[T], name string, fn func(*T, js.Call) any) {
	c.Getter(name, func(this *T) any {
		s := P(this).self()
		if s.bound == nil {
			s.bound = a.Function("", func(call js.Call) goja.Value { return a.ToValue(fn(this, call)) })
		}
		return s.bound
	})
}

// defineFormat defines format and formatToParts.
func defineFormat[T any, P serviceOf[T]](a *api, c *js.Class[T], format func(*T, goja.Value) []locale.Part) {
	defineBound[T, P](a, c, "format", func(this *T, call js.Call) any { return locale.Join(format(this, call.Argument(0))) })
	c.Method("formatToParts", func(this *T, call js.Call) goja.Value {
		var list []any
		for _, p := range format(this, call.Argument(0)) {
			part := a.NewObject()
			js.Check(part.Set("type", p.Type))
			js.Check(part.Set("value", p.Value))
			list = append(list, part)
		}
		return a.NewArray(list...)
	})
	lacks(a, c, "formatRange", "formatRangeToParts")
}

func lacks[T any](a *api, c *js.Class[T], methods ...string) {
	for _, name := range methods {
		c.Action(name, func(*T, js.Call) { panic(a.NewTypeError("%s() is not supported", name)) })
	}
}
