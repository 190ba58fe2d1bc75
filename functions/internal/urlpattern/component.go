package urlpattern

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// component is the compiled pattern of one part of a URL.
type component struct {
	pattern string
	names   []string
	custom  bool // it has a regular expression of the author's

	// match returns the value of each group, or false.
	match func(string) ([]goja.Value, bool)
}

func (a api) compile(c int, pattern string, special, ignoreCase bool) component {
	s := syntaxOf(c, special)
	if c == hostname && len(pattern) > 1 && (pattern[0] == '[' || strings.HasPrefix(pattern, "{[") || strings.HasPrefix(pattern, `\[`)) {
		s.encode = canonicalIPv6
	}
	parts, err := parse(pattern, s)
	a.mustCompile(c, err)
	compiled := component{pattern: patternOf(parts, s)}
	for _, p := range parts {
		if p.name != "" {
			a.mustCompile(c, checkClasses(p.value))
			compiled.names = append(compiled.names, p.name)
			compiled.custom = compiled.custom || p.value != fullWildcard && p.value != s.segmentWildcard()
		}
	}
	// Most components are "*" or plain text, and need no regular expression.
	switch {
	case pattern == "*":
		compiled.match = func(text string) ([]goja.Value, bool) { return []goja.Value{a.ToValue(text)}, true }
	case len(parts) == 1 && parts[0].name == "" && parts[0].modifier == "" && !ignoreCase:
		compiled.match = func(text string) ([]goja.Value, bool) { return nil, text == parts[0].value }
	default:
		compiled.match = a.matcher(c, regexpOf(parts), len(compiled.names), ignoreCase)
	}
	return compiled
}

func (a api) mustCompile(c int, err error) {
	if err != nil {
		panic(a.NewTypeError("Invalid %s pattern: %s", componentName(c), err))
	}
}

// checkClasses refuses the set operations of flag v, which flag u would misread.
func checkClasses(source string) error {
	inClass := false
	for i := 0; i < len(source); i++ {
		switch rest := source[i:]; {
		case rest[0] == '\\':
			i++
		case inClass && (rest[0] == '[' || strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "&&")):
			return errors.New("set operations in a character class are not supported")
		case rest[0] == '[', rest[0] == ']':
			inClass = rest[0] == '['
		}
	}
	return nil
}

// matcher uses the engine's RegExp, since an author's expressions are JavaScript's.
func (a api) matcher(c int, source string, groups int, ignoreCase bool) func(string) ([]goja.Value, bool) {
	flags := "u"
	if ignoreCase {
		flags += "i"
	}
	regexp, err := a.Runtime.New(a.Get("RegExp"), a.ToValue(source), a.ToValue(flags))
	if !js.IsFatal(err) && err != nil {
		a.mustCompile(c, fmt.Errorf("%.200q is not a valid regular expression", source))
	}
	js.Check(err)
	exec := regexp.Get("exec")
	return func(text string) ([]goja.Value, bool) {
		found, ok := a.Invoke(exec, regexp, a.ToValue(text)).(*goja.Object)
		if !ok {
			return nil, false
		}
		values := make([]goja.Value, groups)
		for i := range values {
			values[i] = a.Member(found, strconv.Itoa(i+1))
		}
		return values, true
	}
}

func (c component) matchesSpecialScheme() bool {
	for scheme := range defaultPorts() {
		if _, ok := c.match(scheme); ok {
			return true
		}
	}
	return false
}
