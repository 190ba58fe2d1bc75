package bundle

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// matcher is a rule's globs as one regular expression.
type matcher struct {
	kind    Kind
	pattern *regexp.Regexp
	ignored bool // an earlier rule of its kind does not fall through
}

// compileRules follows wrangler: a glob is matched against the import as it is
// written, and its only wildcard is *, which crosses slashes.
func compileRules(rules []Rule) ([]matcher, error) {
	var active, ignored []matcher
	closed := map[Kind]bool{}
	for _, rule := range slices.Concat(rules, []Rule{
		{Type: Text, Globs: []string{"**/*.txt", "**/*.html", "**/*.sql"}},
		{Type: Data, Globs: []string{"**/*.bin"}},
		{Type: Wasm, Globs: []string{"**/*.wasm", "**/*.wasm?module"}},
	}) {
		switch rule.Type {
		case Text, Data, Wasm:
		case ESModule, CommonJS:
			continue // scripts are bundled whatever they are called
		default:
			return nil, fmt.Errorf("a rule has the type %.40q, not ESModule, CommonJS, Text, Data or CompiledWasm", rule.Type)
		}
		for _, glob := range rule.Globs {
			pattern, err := regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*") + "$")
			if err != nil {
				return nil, fmt.Errorf("the glob %.80q is too long or not UTF-8", glob)
			}
			if closed[rule.Type] {
				ignored = append(ignored, matcher{rule.Type, pattern, true})
			} else {
				active = append(active, matcher{rule.Type, pattern, false})
			}
		}
		closed[rule.Type] = closed[rule.Type] || !rule.Fallthrough
	}
	return append(active, ignored...), nil
}
