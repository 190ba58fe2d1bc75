package intl

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/text/language"

	"github.com/ledgestore/ledge/functions/internal/intl/locale"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

func (a *api) rangeError(format string, args ...any) *goja.Object {
	return a.NewError("RangeError", format, args...)
}

// text returns a string option, or "".
func (a *api) text(options goja.Value, name string) string {
	value := a.Option(options, name)
	if value == nil {
		return ""
	}
	text := value.String()
	if text == "" {
		panic(a.rangeError("%s must not be empty", name))
	}
	return text
}

// choice returns an option that must be one of allowed. The first is the default, and may be "".
func (a *api) choice(options goja.Value, name string, allowed ...string) string {
	text := a.text(options, name)
	if text == "" {
		return allowed[0]
	}
	if !slices.Contains(allowed, text) {
		panic(a.rangeError("%s %.50q is not supported: use %s", name, text, strings.TrimPrefix(strings.Join(allowed, ", "), ", ")))
	}
	return text
}

// absent is what count gives for an option that is not there.
const absent = -1

func (a *api) count(options goja.Value, name string, least, most int) int {
	value := a.Option(options, name)
	if value == nil {
		return absent
	}
	n := value.ToFloat()
	if math.IsNaN(n) || n < float64(least) || n > float64(most) {
		panic(a.rangeError("%s must be from %d to %d", name, least, most))
	}
	return int(n)
}

// only refuses an option, or its key in the locale's tag, unless it asks for what is done anyway.
func (a *api) only(options goja.Value, name string, tag language.Tag, key, usual string) {
	if asked := cmp.Or(a.text(options, name), tag.TypeForKey(key), usual); asked != usual {
		panic(a.rangeError("%s %.50q is not supported for the locale %q", name, asked, tag))
	}
}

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
