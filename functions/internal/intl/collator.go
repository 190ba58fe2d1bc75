package intl

import (
	"cmp"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/intl/order"
	"github.com/ledgestore/ledge/functions/internal/js"
)

// cachedCollators bounds the cache. Each holds a few KiB of buffers.
const cachedCollators = 32

type collator struct {
	service
	*order.Collator
}

func (a *api) collatorClass() *js.Class[collator] {
	c := newClass(a, "Collator", anyLocale, a.newCollator)
	defineBound(a, c, "compare", func(c *collator, call js.Call) any {
		return c.Compare(call.Argument(0).String(), call.Argument(1).String())
	})
	return c
}

func (a *api) newCollator(locales, options goja.Value) *collator {
	tag, usualCase := a.pick(locales, anyLocale), "false"
	if base, _ := tag.Base(); base.String() == "da" || base.String() == "mt" {
		usualCase = "upper"
	}
	o := order.Options{
		Language:          tag,
		Collation:         cmp.Or(a.text(options, "collation"), tag.TypeForKey("co"), "default"),
		Sensitivity:       a.choice(options, "sensitivity", "variant", "base", "accent", "case"),
		CaseFirst:         cmp.Or(a.choice(options, "caseFirst", "", "upper", "lower", "false"), tag.TypeForKey("kf"), usualCase),
		IgnorePunctuation: a.Flag(options, "ignorePunctuation"),
	}
	if value := a.Option(options, "numeric"); value != nil {
		o.Numeric = value.ToBoolean()
	} else if keys, ok := tag.Extension('u'); ok {
		o.Numeric = strings.Contains(keys.String()+"-", "-kn-") && tag.TypeForKey("kn") != "false"
	}
	c := &collator{Collator: a.collators[o]}
	if c.Collator == nil {
		if len(a.collators)%cachedCollators == 0 {
			a.collators = map[order.Options]*order.Collator{}
		}
		c.Collator = order.New(o)
		a.collators[o] = c.Collator
	}
	c.report("locale", tag.String())
	c.report("usage", a.choice(options, "usage", "sort", "search"))
	c.report("sensitivity", o.Sensitivity)
	c.report("ignorePunctuation", o.IgnorePunctuation)
	c.report("collation", o.Collation)
	c.report("numeric", o.Numeric)
	c.report("caseFirst", o.CaseFirst)
	return c
}
