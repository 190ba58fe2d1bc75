// Package lifecycle holds a bucket's rules for expiring what it stores, and
// works out when they fall due. Package expiry carries them out.
package lifecycle

import (
	"slices"
	"strings"
	"time"
)

// Limits on a configuration, as on S3.
const (
	MaxRules   = 1000
	MaxIDChars = 255
	MaxKept    = 100 // noncurrent versions that a rule can exempt
)

// Config is a bucket's lifecycle configuration.
type Config struct {
	Rules []Rule `json:"rules"`

	// TransitionMinimum has no effect, as nothing changes class. It is kept
	// because tools wait until they read back what they wrote.
	TransitionMinimum string `json:"transition_minimum,omitempty"`
}

// Rule expires what its Filter selects. An action whose field is zero is not taken.
type Rule struct {
	ID       string `json:"id"`
	Disabled bool   `json:"disabled,omitempty"`
	Filter   Filter `json:"filter,omitzero"`

	Days    int       `json:"days,omitempty"`    // the age at which a current version expires
	Date    time.Time `json:"date,omitzero"`     // or the day from which any does
	Markers *bool     `json:"markers,omitempty"` // remove delete markers that hide nothing

	NoncurrentDays int `json:"noncurrent_days,omitempty"` // counted from when a version was superseded
	Kept           int `json:"kept,omitempty"`            // the newest noncurrent versions, which stay

	UploadDays int `json:"upload_days,omitempty"`
}

// Filter selects what meets all of its conditions.
type Filter struct {
	Prefix string `json:"prefix,omitempty"`
	Tags   []Tag  `json:"tags,omitempty"`
	Above  *int64 `json:"above,omitempty"` // bytes, exclusive
	Below  *int64 `json:"below,omitempty"` // bytes, exclusive
	Form   Form   `json:"form,omitempty"`
}

// Tag is a label that an object must have.
type Tag struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Form is how a filter was spelled, so that it reads back the same.
type Form string

// The spellings. The zero Form is a filter with a tag, a size or nothing.
const (
	BarePrefix Form = "bare"   // a prefix outside any filter, as in S3's first API
	OnlyPrefix Form = "prefix" // a filter with a prefix, which may be empty
	And        Form = "and"
)

// ByKeyAlone reports whether the filter can select what has no tags and no
// size: a delete marker or an upload.
func (f *Filter) ByKeyAlone() bool { return len(f.Tags) == 0 && f.Above == nil && f.Below == nil }

func (f *Filter) selects(s *Subject) bool {
	if !strings.HasPrefix(s.Key, f.Prefix) {
		return false
	}
	if s.Bodiless {
		return f.ByKeyAlone()
	}
	lacks := func(tag Tag) bool { return !slices.Contains(s.Tags, tag) }
	return (f.Above == nil || s.Size > *f.Above) && (f.Below == nil || s.Size < *f.Below) && !slices.ContainsFunc(f.Tags, lacks)
}

// ExpiresCurrent reports whether the rule has a time for current versions.
func (r *Rule) ExpiresCurrent() bool { return r.Days > 0 || !r.Date.IsZero() }

// RemovesMarkers reports whether the rule removes lone delete markers of any age.
func (r *Rule) RemovesMarkers() bool { return r.Markers != nil && *r.Markers }

// Prefixes returns the runs of keys in which a version can expire. They are in
// order, and do not overlap.
func (c *Config) Prefixes() []string {
	var prefixes, outer []string
	for _, r := range c.Rules {
		if !r.Disabled && (r.ExpiresCurrent() || r.RemovesMarkers() || r.NoncurrentDays > 0) {
			prefixes = append(prefixes, r.Filter.Prefix)
		}
	}
	slices.Sort(prefixes)
	for _, prefix := range prefixes {
		if len(outer) == 0 || !strings.HasPrefix(prefix, outer[len(outer)-1]) {
			outer = append(outer, prefix)
		}
	}
	return outer
}
