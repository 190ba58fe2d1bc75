package intl

import (
	"cmp"
	"strconv"

	"github.com/dop251/goja"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// cachedCollators bounds the cache. Each holds a few KiB of buffers.
const cachedCollators = 32

type collator struct {
	service
	*collate.Collator
}

func (a *api) collatorClass() *js.Class[collator] {
	c := newClass(a, "Collator", anyLocale, a.newCollator)
	defineBound(a, c, "compare", func(c *collator, call js.Call) any {
		return c.CompareString(call.Argument(0).String(), call.Argument(1).String())
	})
	return c
}

func (a *api) newCollator(locales, options goja.Value) *collator {
	c, tag := &collator{}, a.pick(locales, anyLocale)
	usage := a.choice(options, "usage", "sort", "search")
	sensitivity := a.choice(options, "sensitivity", "variant", "base", "accent", "case")
	collation := cmp.Or(a.text(options, "collation"), tag.TypeForKey("co"), "default")
	ignorePunctuation, numeric := a.Flag(options, "ignorePunctuation"), tag.TypeForKey("kn") == "true"
	if value := a.Option(options, "numeric"); value != nil {
		numeric = value.ToBoolean()
	}
	c.report("locale", tag.String())
	c.report("usage", usage)
	c.report("sensitivity", sensitivity)
	c.report("ignorePunctuation", ignorePunctuation)
	c.report("collation", collation)
	c.report("numeric", numeric)
	c.report("caseFirst", a.choice(options, "caseFirst", "false", "lower")) // which is the usual order

	// x/text takes its settings as the keys of a tag.
	base, script, region := tag.Raw()
	plain, _ := language.Compose(base, script, region) // the parts are valid
	settings := plain.String() + "-u-kn-" + strconv.FormatBool(numeric)
	switch sensitivity {
	case "base":
		settings += "-ks-level1"
	case "accent":
		settings += "-ks-level2"
	case "case":
		settings += "-ks-level1-kc-true"
	}
	if ignorePunctuation {
		settings += "-ka-shifted"
	}
	if collation != "default" {
		settings += "-co-" + collation
	}
	c.Collator = a.collator(settings)
	return c
}

func (a *api) collator(settings string) *collate.Collator {
	if c := a.collators[settings]; c != nil {
		return c
	}
	tag, err := language.Parse(settings)
	if err != nil {
		panic(a.rangeError("the collation is not valid"))
	}
	if len(a.collators)%cachedCollators == 0 {
		a.collators = map[string]*collate.Collator{}
	}
	a.collators[settings] = collate.New(tag)
	return a.collators[settings]
}
