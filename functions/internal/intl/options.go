package intl

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/text/language"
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
