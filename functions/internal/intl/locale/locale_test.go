package locale

import (
	"strings"
	"testing"
)

func TestEveryTableHasWhatItsTemplatesNeed(t *testing.T) {
	var l Library
	names := map[string]int{"month": 12, "weekday": 7, "dayPeriod": 24}
	l.table("en")
	for _, file := range l.archive.File {
		if strings.HasPrefix(file.Name, "_") {
			continue
		}
		table := l.table(file.Name)
		if len([]rune(table["digits"])) != 10 || table["calendar"] != "gregory" && table["calendar"] != "buddhist" {
			t.Errorf("%s has the digits %q and the calendar %q", file.Name, table["digits"], table["calendar"])
		}
		for key, template := range table {
			if strings.HasSuffix(key, ".groupSize") && table.Int(key) < 2 || strings.HasPrefix(key, "both.") && strings.Count(template, "{time}") != 1 {
				t.Errorf("%s: %s is %q", file.Name, key, template)
			}
			for _, p := range Parts(template) {
				if strings.HasPrefix(p.Value, "names") && strings.Count(table[p.Value], "|")+1 != names[p.Type] {
					t.Errorf("%s: %s takes its %s from %q", file.Name, key, p.Type, table[p.Value])
				}
			}
		}
	}
}

func TestEveryZoneLoads(t *testing.T) {
	var l Library
	zones := l.table("_zones")
	if len(zones) < 500 {
		t.Errorf("only %d zones", len(zones))
	}
	for name := range zones {
		if l.Zone(name) == nil {
			t.Errorf("%s does not load", name)
		}
	}
}
