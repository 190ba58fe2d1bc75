// Package urlpattern is the WHATWG URL Pattern Standard.
//
// It is written here because the Go library for it runs patterns on package
// regexp, which has no lookaround, and gives "" for a group that did not match.
package urlpattern

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

type api struct{ *js.Realm }

// pattern is the state of a URLPattern.
type pattern [components]component

// Install defines URLPattern, which is built when it is first used.
func Install(realm *js.Realm) { js.Global(realm, "URLPattern", api{realm}.class) }

func (a api) class(name string) *js.Class[pattern] {
	class := js.NewClass(a.Realm, name, a.construct)
	for c := range components {
		class.Getter(componentName(c), func(p *pattern) any { return p[c].pattern })
	}
	class.Getter("hasRegExpGroups", func(p *pattern) any {
		return slices.ContainsFunc(p[:], func(c component) bool { return c.custom })
	})
	class.Method("test", func(p *pattern, call js.Call) goja.Value { return a.ToValue(a.match(p, call) != nil) })
	class.Method("exec", func(p *pattern, call js.Call) goja.Value {
		if m := a.match(p, call); m != nil {
			return a.result(p, m)
		}
		return goja.Null()
	})
	return class
}

func (a api) construct(call js.Call) *pattern {
	input, options := call.Argument(0), call.Argument(1)
	var base *string
	if _, isObject := options.(*goja.Object); len(call.Arguments) > 2 || !isObject && !js.IsNullish(options) {
		base, options = a.optional(options), call.Argument(2)
	}
	var f fields
	if a.isInit(input, base) {
		f = a.fields(input)
	} else {
		f = splitShorthand(a.bounded(input.String()), func(text string) bool {
			return a.compile(protocol, text, false, false).matchesSpecialScheme()
		})
		if f.baseURL = base; base == nil && f.of[protocol] == nil {
			panic(a.NewTypeError("A relative pattern needs a base URL"))
		}
	}
	f, err := f.resolve(true)
	a.Must(err)
	if usual := defaultPorts()[f.text(protocol)]; usual != "" && usual == f.text(port) {
		f.of[port] = new("")
	}
	p, ignoreCase := &pattern{}, a.Flag(options, "ignoreCase")
	for c, text := range f.of {
		if text == nil {
			text = new("*")
		}
		p[c] = a.compile(c, a.bounded(*text), c == pathname && p[protocol].matchesSpecialScheme(), c >= pathname && ignoreCase)
	}
	return p
}

func (a api) bounded(text string) string {
	if len(text) > limits.PatternBytes {
		panic(a.NewTypeError("A URL pattern may be at most %d KiB long", limits.PatternBytes>>10))
	}
	return text
}

func (a api) optional(value goja.Value) *string {
	if value == nil || goja.IsUndefined(value) {
		return nil
	}
	return new(value.String())
}

// isInit reports whether input gives components, and is not a string.
func (a api) isInit(input goja.Value, base *string) bool {
	_, isObject := input.(*goja.Object)
	if !isObject && !js.IsNullish(input) {
		return false
	}
	if base != nil {
		panic(a.NewTypeError("A base URL can follow only a string: put it in the object as baseURL"))
	}
	return true
}

func (a api) fields(init goja.Value) (f fields) {
	for c := range f.of {
		f.of[c] = a.optional(a.Option(init, componentName(c)))
	}
	f.baseURL = a.optional(a.Option(init, "baseURL"))
	return f
}
