package formattest

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/formattest/internal/readertest"
)

func TestTheSamplesAndThePageCoverEachOther(t *testing.T) {
	t.Parallel()
	page := readText(t, "../../docs/format.md")
	stores := []*readertest.Store{recoverCluster(t, sample(t, "cluster"))}
	for _, name := range []string{"format", "databases", "upkeep", "services"} {
		stores = append(stores, recoverStore(t, sample(t, name)))
	}
	for _, files := range crashes(t, sample(t, "upkeep")) {
		stores = append(stores, recoverStore(t, files))
	}
	wantEveryKindOfKey(t, page, stores)
	wantEveryFieldOfABucket(t, page, stores)
}

func wantEveryKindOfKey(t *testing.T, page string, stores []*readertest.Store) {
	kinds := kindsOfKey(page)
	unsampled, prefixes := maps.Clone(kinds), map[string]bool{}
	for _, s := range stores {
		for key := range s.Pairs {
			var rows []string
			for row, pattern := range kinds {
				if pattern.MatchString(latin1(key)) {
					rows = append(rows, row)
					delete(unsampled, row)
				}
			}
			if prefixes[key[:1]] = true; len(rows) != 1 {
				t.Errorf("the key %q should have one row on the page, and has %q", key, rows)
			}
		}
	}
	same(t, "the rows that have no sample", slices.Sorted(maps.Keys(unsampled)), nil)

	var assigned []string
	for _, constant := range regexp.MustCompile(`= "(.*?)"`).FindAllStringSubmatch(readText(t, "../keyspace/keyspace.go"), -1) {
		assigned = append(assigned, constant[1])
	}
	same(t, "the samples' prefixes, against keyspace's", slices.Sorted(maps.Keys(prefixes)), slices.Sorted(slices.Values(assigned)))
}

// kindsOfKey returns a pattern for each key in the page's tables of keys.
func kindsOfKey(page string) map[string]*regexp.Regexp {
	kinds := map[string]*regexp.Regexp{}
	for _, table := range strings.Split(page, "| Key | Value |\n|---|---|\n")[1:] {
		table, _, _ = strings.Cut(table, "\n\n")
		for row := range strings.Lines(table) {
			keys, value, _ := strings.Cut(strings.TrimPrefix(row, "| "), " | ")
			if strings.HasPrefix(value, "[") { // it points to another table
				continue
			}
			for key := range strings.SplitSeq(keys, ", ") {
				pattern := "(?s)^"
				for term := range strings.SplitSeq(key, " ‖ ") {
					pattern += patternOf(term)
				}
				kinds[key] = regexp.MustCompile(pattern + "$")
			}
		}
	}
	return kinds
}

func patternOf(term string) string {
	switch term {
	case "bucket id", "upload id", "blob id", "segment id", "import id", "part number", "inverted sequence", "number", "namespace":
		return ".{8}"
	case "object id":
		return ".{40}"
	case "queue":
		return `.{8}[^\x00]+\x00`
	case "code", "version":
		return "[0-9a-f-]{36}"
	case "access key":
		return "[^/]+"
	case "kind":
		return "[bkns]"
	case "`YYYY-MM-DD`":
		return `\d{4}-\d\d-\d\d`
	case "`00`", "`00 01`":
		return `\x` + strings.ReplaceAll(strings.Trim(term, "`"), " ", `\x`)
	}
	if kind, _, described := strings.Cut(term, " "); described {
		return cmp.Or(map[string]string{"`u32`": ".{4}", "`u64`": ".{8}", "`hex16`": "[0-9a-f]{16}"}[kind], ".*")
	}
	if strings.HasPrefix(term, "`") {
		return regexp.QuoteMeta(strings.Trim(term, "`"))
	}
	return ".*"
}

// latin1 makes each byte a character, since those are what a pattern counts.
func latin1(key string) string {
	characters := make([]rune, len(key))
	for i := range len(key) {
		characters[i] = rune(key[i])
	}
	return string(characters)
}

func readText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}
