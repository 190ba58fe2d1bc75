// Package intl is the commonly used part of ECMA-402: Intl.NumberFormat,
// DateTimeFormat, Collator and PluralRules, and the built-in methods that rest
// on them. What it lacks throws an error that says so.
package intl

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/intl/locale"
	"github.com/ledgestore/ledge/functions/internal/intl/order"
	"github.com/ledgestore/ledge/functions/internal/js"
)

type api struct {
	*js.Realm
	library   locale.Library
	collators map[order.Options]*order.Collator // since a sort may ask for one at each comparison
}

// Install defines Intl, which is built when it is first used, and replaces the
// engine's own locale methods.
func Install(realm *js.Realm) {
	a := &api{Realm: realm}
	realm.Lazy("Intl", a.namespace)
	a.defineMethods()
}

func (a *api) namespace() goja.Value {
	intl := a.NewObject()
	a.Tag(intl, "Intl")
	a.Hide(intl, "Collator", a.collatorClass().Constructor)
	a.Hide(intl, "DateTimeFormat", a.dateFormatClass().Constructor)
	a.Hide(intl, "NumberFormat", a.numberFormatClass().Constructor)
	a.Hide(intl, "PluralRules", a.pluralRulesClass().Constructor)
	a.method(intl, "getCanonicalLocales", func(call js.Call) goja.Value { return a.tagList(a.locales(call.Argument(0))) })
	for _, name := range []string{"DisplayNames", "DurationFormat", "ListFormat", "Locale", "RelativeTimeFormat", "Segmenter", "supportedValuesOf"} {
		a.Hide(intl, name, a.ToValue(func(goja.ConstructorCall) *goja.Object { panic(a.NewTypeError("Intl.%s is not supported", name)) }))
	}
	return intl
}

func (a *api) method(object *goja.Object, name string, fn func(js.Call) goja.Value) {
	a.Hide(object, name, a.Function(name, fn))
}
