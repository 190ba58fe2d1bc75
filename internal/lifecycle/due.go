package lifecycle

import "time"

// Subject is a version or an upload, as far as rules look at it.
type Subject struct {
	Key      string
	Created  time.Time
	Size     int64
	Tags     []Tag
	Bodiless bool // a delete marker or an upload
}

// Due is when something expires, and by which rule. The zero Due is never.
type Due struct {
	At   time.Time
	Rule *Rule
}

// Reached reports whether the time has come.
func (d Due) Reached(now time.Time) bool { return d.Rule != nil && !now.Before(d.At) }

// Current returns when a current version expires.
func (c *Config) Current(s Subject) Due {
	return c.earliest(&s, func(r *Rule) (time.Time, bool) { return r.expiry(s.Created) })
}

// Marker returns when a delete marker goes that has no version beneath it.
func (c *Config) Marker(s Subject) Due {
	return c.earliest(&s, func(r *Rule) (time.Time, bool) {
		if r.RemovesMarkers() {
			return s.Created, true
		}
		return r.expiry(s.Created)
	})
}

// Noncurrent returns when a version expires that was superseded at the given
// time, and has newer versions above it, the current one included.
func (c *Config) Noncurrent(s Subject, superseded time.Time, newer int) Due {
	return c.earliest(&s, func(r *Rule) (time.Time, bool) {
		return after(superseded, r.NoncurrentDays), r.NoncurrentDays > 0 && newer > r.Kept
	})
}

// Upload returns when an unfinished upload is aborted.
func (c *Config) Upload(key string, created time.Time) Due {
	return c.earliest(&Subject{Key: key, Bodiless: true}, func(r *Rule) (time.Time, bool) {
		return after(created, r.UploadDays), r.UploadDays > 0
	})
}

// earliest settles overlapping rules as S3 does. A nil Config has none.
func (c *Config) earliest(s *Subject, when func(*Rule) (time.Time, bool)) (due Due) {
	if c == nil {
		return due
	}
	for i := range c.Rules {
		r := &c.Rules[i]
		if r.Disabled || !r.Filter.selects(s) {
			continue
		}
		if at, acts := when(r); acts && (due.Rule == nil || at.Before(due.At)) {
			due = Due{At: at, Rule: r}
		}
	}
	return due
}

func (r *Rule) expiry(created time.Time) (time.Time, bool) {
	if r.Days > 0 {
		return after(created, r.Days), true
	}
	return r.Date, r.ExpiresCurrent()
}

// after counts days as S3 does: the sum is rounded up to the next midnight.
func after(t time.Time, days int) time.Time { return Day(t).AddDate(0, 0, days+1) }

// Day returns the midnight, in UTC, with which t's day began.
func Day(t time.Time) time.Time { return t.UTC().Truncate(24 * time.Hour) }
