package intl

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/ledgestore/ledge/functions/internal/intl/locale"
	"github.com/ledgestore/ledge/functions/internal/js"
)

// defineMethods replaces the engine's locale methods, which ignore their arguments.
func (a *api) defineMethods() {
	prototype := func(class string) *goja.Object { return a.Prototype(a.Builtin(class)) }
	a.defineNumberMethod(prototype("Number"))
	a.defineNumberMethod(prototype("BigInt"))
	a.defineDateMethod(prototype("Date"), "toLocaleString", halves{true, true})
	a.defineDateMethod(prototype("Date"), "toLocaleDateString", halves{date: true})
	a.defineDateMethod(prototype("Date"), "toLocaleTimeString", halves{time: true})
	a.defineListMethod(prototype("Array"))
	a.defineListMethod(prototype("Uint8Array").Prototype())
	a.defineStringMethods(prototype("String"))
}

func (a *api) defineNumberMethod(proto *goja.Object) {
	valueOf := proto.Get("valueOf")
	a.method(proto, "toLocaleString", func(call js.Call) goja.Value {
		value := a.Invoke(valueOf, call.This)
		return a.ToValue(locale.Join(a.formatNumber(a.newNumberFormat(call.Argument(0), call.Argument(1)), value)))
	})
}

func (a *api) defineDateMethod(proto *goja.Object, name string, shown halves) {
	valueOf := proto.Get("valueOf")
	a.method(proto, name, func(call js.Call) goja.Value {
		millis := a.Invoke(valueOf, call.This)
		if math.IsNaN(millis.ToFloat()) {
			return a.ToValue("Invalid Date")
		}
		return a.ToValue(locale.Join(a.formatDate(a.newDateFormat(call.Argument(0), call.Argument(1), shown, shown), millis)))
	})
}

func (a *api) defineListMethod(proto *goja.Object) {
	var within []*goja.Object // a list that holds itself is empty the second time
	a.method(proto, "toLocaleString", func(call js.Call) goja.Value {
		list := call.This.ToObject(a.Runtime)
		if slices.Contains(within, list) {
			return a.ToValue("")
		}
		within = append(within, list)
		defer func() { within = slices.Delete(within, len(within)-1, len(within)) }()
		var text strings.Builder
		for i := range a.Member(list, "length").ToInteger() {
			if i > 0 {
				text.WriteByte(',')
			}
			if item := list.Get(strconv.FormatInt(i, 10)); !js.IsNullish(item) {
				method := item.ToObject(a.Runtime).Get("toLocaleString")
				text.WriteString(a.Invoke(method, item, call.Argument(0), call.Argument(1)).String())
			}
		}
		return a.ToValue(text.String())
	})
}

func (a *api) defineStringMethods(proto *goja.Object) {
	method := func(name string, fn func(text string, call js.Call) any) {
		a.method(proto, name, func(call js.Call) goja.Value {
			if js.IsNullish(call.This) {
				panic(a.NewTypeError("String.prototype.%s called on null or undefined", name))
			}
			return a.ToValue(fn(call.This.String(), call))
		})
	}
	var usual *collator
	method("localeCompare", func(text string, call js.Call) any {
		c, plain := usual, len(call.Arguments) < 2
		if c == nil || !plain {
			c = a.newCollator(call.Argument(1), call.Argument(2))
		}
		if plain {
			usual = c
		}
		return c.Compare(text, call.Argument(0).String())
	})
	recase := func(name string, caser func(language.Tag, ...cases.Option) cases.Caser) {
		method(name, func(text string, call js.Call) any { return caser(a.pick(call.Argument(0), anyLocale)).String(text) })
	}
	recase("toLocaleLowerCase", cases.Lower)
	recase("toLocaleUpperCase", cases.Upper)
}
