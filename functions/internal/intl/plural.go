package intl

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/intl/number"
	"github.com/ledgestore/ledge/functions/internal/js"
)

type pluralRules struct {
	service
	number.Plurals
}

func (a *api) pluralRulesClass() *js.Class[pluralRules] {
	c := newClass(a, "PluralRules", anyLocale, a.newPluralRules)
	c.Method("select", func(p *pluralRules, call js.Call) goja.Value {
		return a.ToValue(p.Select(number.FromFloat(call.Argument(0).ToFloat())))
	})
	lacks(a, c, "selectRange")
	return c
}

func (a *api) newPluralRules(locales, options goja.Value) *pluralRules {
	p, kind := &pluralRules{}, a.choice(options, "type", "cardinal", "ordinal")
	p.Language, p.Ordinal = a.pick(locales, anyLocale), kind == "ordinal"
	p.report("locale", p.Language.String())
	p.report("type", kind)
	p.Precision = a.precision(&p.service, options, 0, 3, false)
	p.report("pluralCategories", func() goja.Value { return a.NewStrings(p.Categories()...) })
	return p
}
