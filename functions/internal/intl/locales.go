package intl

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/text/language"

	"github.com/ledgestore/ledge/functions/internal/intl/locale"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

// locales reads a tag or a list of them.
func (a *api) locales(value goja.Value) (tags []language.Tag) {
	switch {
	case goja.IsUndefined(value):
		return nil
	case goja.IsString(value):
		return a.appendTag(nil, value.String())
	}
	list := value.ToObject(a.Runtime)
	length := a.Member(list, "length").ToInteger()
	if length > limits.Locales {
		panic(a.rangeError("a list may have at most %d locales", limits.Locales))
	}
	for i := range int(length) {
		item := a.Member(list, strconv.Itoa(i))
		if _, isObject := item.(*goja.Object); !isObject && !goja.IsString(item) {
			panic(a.NewTypeError("a locale must be a string"))
		}
		tags = a.appendTag(tags, item.String())
	}
	return tags
}

// appendTag leaves out a tag that is well formed but names no known language.
func (a *api) appendTag(tags []language.Tag, text string) []language.Tag {
	if len(text) > limits.LocaleBytes || strings.Contains(text, "_") {
		panic(a.rangeError("%.50q is not a valid locale", text))
	}
	if text == "default" { // not a keyword, but a well-formed tag that is often used as one
		return tags
	}
	tag, err := language.Parse(text)
	if _, unknown := errors.AsType[language.ValueError](err); err != nil && !unknown {
		panic(a.rangeError("%.50q is not a valid locale", text))
	}
	if base, _, _ := tag.Raw(); base == (language.Base{}) || slices.Contains(tags, tag) {
		return tags
	}
	return append(tags, tag)
}

func (a *api) tagList(tags []language.Tag) goja.Value {
	names := make([]string, len(tags))
	for i, tag := range tags {
		names[i] = tag.String()
	}
	return a.NewStrings(names...)
}

// supportTest says whether a service can work in a locale.
type supportTest func(language.Tag) bool

func anyLocale(language.Tag) bool { return true }

func (a *api) hasTable(tag language.Tag) bool {
	table, _ := a.library.Find(tag)
	return table != nil
}

// pick returns the first of the locales that is supported. To fall back to
// English for a real language would be a wrong answer that looks like a right one.
func (a *api) pick(locales goja.Value, supports supportTest) language.Tag {
	tags := a.locales(locales)
	if len(tags) == 0 {
		return language.AmericanEnglish
	}
	i := slices.IndexFunc(tags, supports)
	if i < 0 {
		panic(a.rangeError("the locale %q is not supported: list another after it, as in [%[1]q, \"en\"]", tags[0]))
	}
	return tags[i]
}

// pickTable also reports the locale that the table is for.
func (a *api) pickTable(s *service, locales, options goja.Value) (locale.Table, language.Tag) {
	tag := a.pick(locales, a.hasTable)
	table, exact := a.library.Find(tag)
	if base, _ := tag.Base(); exact {
		s.report("locale", tag.String())
	} else {
		s.report("locale", base.String())
	}
	a.only(options, "numberingSystem", tag, "nu", table["numberingSystem"])
	s.report("numberingSystem", table["numberingSystem"])
	return table, tag
}
