package locale

import (
	"strings"
	"time"
	_ "time/tzdata" // a runner can open no files
)

// Zone is a time zone.
type Zone struct {
	*time.Location
	Name  string
	Group string // under which tables list what it is called
}

// Zone returns the zone that has an IANA name, in any case, or an offset such
// as "+05:30". It returns nil if there is none.
func (l *Library) Zone(name string) *Zone {
	if name == "UTC" {
		return &Zone{time.UTC, name, name}
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if t, err := time.Parse(layout, name); err == nil {
			_, offset := t.Zone()
			return &Zone{Location: time.FixedZone("", offset), Name: t.Format("-07:00")}
		}
	}
	key := strings.ToLower(name)
	if z := l.zones[key]; z != nil {
		return z
	}
	name, group, known := strings.Cut(l.table("_zones")[key], "|")
	location, err := time.LoadLocation(name)
	if !known || err != nil {
		return nil
	}
	if l.zones == nil {
		l.zones = map[string]*Zone{}
	}
	l.zones[key] = &Zone{location, name, group}
	return l.zones[key]
}
