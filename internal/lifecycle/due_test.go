package lifecycle

import (
	"slices"
	"testing"
	"time"
)

func date(month time.Month, day int) time.Time {
	return time.Date(2028, month, day, 0, 0, 0, 0, time.UTC)
}

func TestTheEarliestMatchingRuleWins(t *testing.T) {
	a, b := Tag{"a", "1"}, Tag{"b", ""}
	config := &Config{Rules: []Rule{
		{ID: "all", Days: 30},
		{ID: "off", Days: 1, Disabled: true},
		{ID: "uploads", UploadDays: 1},
		{ID: "logs", Days: 3, Filter: Filter{Prefix: "logs/"}},
		{ID: "date", Date: date(1, 1), Filter: Filter{Prefix: "logs/old"}},
		{ID: "tags", Days: 2, Filter: Filter{Tags: []Tag{a, b}}},
		{ID: "size", Days: 1, Filter: Filter{Above: new(int64(10)), Below: new(int64(12))}},
	}}
	// In UTC it is still 26 February.
	created := time.Date(2028, 2, 27, 1, 0, 0, 0, time.FixedZone("", 2*3600))
	for _, c := range []struct {
		subject Subject
		rule    string
		at      time.Time
	}{
		{Subject{Key: "log"}, "all", date(3, 28)},
		{Subject{Key: "logs/new"}, "logs", date(3, 1)},
		{Subject{Key: "logs/old"}, "date", date(1, 1)},
		{Subject{Tags: []Tag{b, {"c", "3"}, a}}, "tags", date(2, 29)},
		{Subject{Tags: []Tag{a, {"b", "2"}}}, "all", date(3, 28)},
		{Subject{Size: 10}, "all", date(3, 28)},
		{Subject{Size: 11}, "size", date(2, 28)},
		{Subject{Size: 12}, "all", date(3, 28)},
	} {
		c.subject.Created = created
		if due := config.Current(c.subject); due.Rule.ID != c.rule || !due.At.Equal(c.at) {
			t.Errorf("%+v: due %v by %q, want %v by %q", c.subject, due.At, due.Rule.ID, c.at, c.rule)
		}
	}
}

func TestASizeSelectsNoMarker(t *testing.T) {
	config := &Config{Rules: []Rule{{Days: 1, Filter: Filter{Below: new(int64(5))}}}}
	if due := config.Marker(Subject{Bodiless: true}); due.Reached(date(1, 1)) {
		t.Errorf("due at %v, want never", due.At)
	}
}

func TestPrefixesDoNotOverlap(t *testing.T) {
	config := &Config{Rules: []Rule{{UploadDays: 1}, {Days: 1, Disabled: true}}}
	for _, prefix := range []string{"b/c", "a", "b/", "ab", "b/"} {
		config.Rules = append(config.Rules, Rule{Days: 1, Filter: Filter{Prefix: prefix}})
	}
	if got, want := config.Prefixes(), []string{"a", "b/"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
