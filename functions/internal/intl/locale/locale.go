// Package locale holds how each supported locale writes numbers and dates.
//
// x/text exports no patterns for dates, currencies or compact numbers, so they
// are in tables.zip, which is made from the Unicode CLDR (© Unicode, Inc.,
// Unicode License v3). generate.mjs shows its keys. A table is unpacked only
// when a script asks for its locale.
package locale

//go:generate node --expose-gc generate.mjs

import (
	"archive/zip"
	_ "embed" // for tables
	"io/fs"
	"maps"
	"strconv"
	"strings"

	"golang.org/x/text/language"
)

//go:embed tables.zip
var tables string

// Table is one locale's data. A key that it lacks gives "".
type Table map[string]string

// Int returns a number from the table.
func (t Table) Int(key string) int {
	n, _ := strconv.Atoi(t[key]) // a missing one is 0
	return n
}

// Library keeps the tables that have been used. Its zero value is ready for use.
type Library struct {
	archive *zip.Reader
	loaded  map[string]Table
	zones   map[string]*Zone
}

// Find returns the table for a tag's language and region, or else for its
// language, or else nil. exact is false if the region had none of its own.
func (l *Library) Find(tag language.Tag) (t Table, exact bool) {
	base, script, region := tag.Raw()
	if script != (language.Script{}) {
		if base.String() == "zh" && script.String() == "Hant" && region.String() != "HK" {
			return l.table("zh-TW"), true
		}
		plain, _ := language.Compose(base, region) // both parts are valid
		if usual, _ := plain.Script(); usual != script {
			return nil, false
		}
	}
	if region == (language.Region{}) {
		return l.table(base.String()), true
	}
	if t := l.table(base.String() + "-" + region.String()); t != nil {
		return t, true
	}
	home, _ := language.Make(base.String()).Region()
	if parent := tag.Parent(); home != region && strings.Contains(parent.String(), "-") {
		t, _ = l.Find(parent) // such as en-001, for English outside America
		return t, false
	}
	return l.table(base.String()), home == region
}

// CurrencyDigits returns how many fraction digits a currency is written with.
func (l *Library) CurrencyDigits(code string) int {
	if t := l.table("_currencies"); t[code] != "" {
		return t.Int(code)
	}
	return 2
}

func (l *Library) table(name string) Table {
	if l.archive == nil {
		l.archive, _ = zip.NewReader(strings.NewReader(tables), int64(len(tables))) // a test reads it all
		l.loaded = map[string]Table{}
	}
	if t := l.loaded[name]; t != nil {
		return t
	}
	text, err := fs.ReadFile(l.archive, name)
	if err != nil {
		return nil
	}
	t := Table{}
	if base, _, regional := strings.Cut(name, "-"); regional {
		maps.Copy(t, l.table(base))
	}
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		t[key] = value
	}
	l.loaded[name] = t
	return t
}
