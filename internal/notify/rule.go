// Package notify holds the rules that say which changes to a bucket's objects
// are announced, and to whom.
package notify

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxRules bounds the events that one write can add to its commit.
	MaxRules = 100

	maxIDBytes     = 255
	maxFilterBytes = 1024 // the longest key
)

// ErrInvalid wraps the reason why a rule was refused.
var ErrInvalid = errors.New("invalid notification rule")

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// Rule sends some kinds of change, to some keys, to one target.
type Rule struct {
	ID     string   `json:"id"`
	Target Target   `json:"target"`
	Events []string `json:"events"` // as S3 spells them, such as "s3:ObjectCreated:*"
	Prefix string   `json:"prefix,omitempty"`
	Suffix string   `json:"suffix,omitempty"`

	// Element is the one that held the rule in S3's XML, so that a client reads back what it wrote.
	Element string `json:"element,omitempty"`
}

// Matches reports whether the rule announces a change to key.
func (r *Rule) Matches(kind Kind, key string) bool {
	return strings.HasPrefix(key, r.Prefix) && strings.HasSuffix(key, r.Suffix) && slices.ContainsFunc(r.Events, kind.in)
}

// same reports whether two rules send the same events to the same place, under the same id.
func (r *Rule) same(other Rule) bool {
	return r.ID == other.ID && r.fingerprint() == other.fingerprint()
}

func (r *Rule) fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", append([]string{string(r.Target), r.Prefix, r.Suffix}, slices.Sorted(slices.Values(r.Events))...)))
	return hex.EncodeToString(sum[:16])
}

// prepare checks the rule. If it has no id it gets one that follows from its
// content, so that setting the same rule again keeps its backlog and its secret.
func (r *Rule) prepare() error {
	if r.ID == "" {
		r.ID = r.fingerprint()[:12]
	}
	switch {
	case len(r.ID) > maxIDBytes:
		return invalid("an id may have %d bytes", maxIDBytes)
	case !printable(r.ID):
		return invalid("the id %q has a character that cannot be printed", r.ID)
	case max(len(r.Prefix), len(r.Suffix)) > maxFilterBytes:
		return invalid("a prefix or a suffix may have %d bytes", maxFilterBytes)
	case strings.ContainsFunc(r.Prefix+r.Suffix, unicode.IsControl): // S3 clients could not parse the bucket's rules
		return invalid("a prefix or a suffix cannot have a control character")
	case len(r.Events) == 0:
		return invalid("%q names no event", r.ID)
	}
	for i, name := range r.Events {
		if !slices.ContainsFunc(kinds(), func(k Kind) bool { return k.in(name) }) {
			return invalid("%.80q is not an event that ledge sends: it has s3:ObjectCreated:*, s3:ObjectRemoved:*, s3:LifecycleExpiration:* and their members", name)
		}
		if slices.Contains(r.Events[:i], name) {
			return invalid("%q names %s twice", r.ID, name)
		}
	}
	return r.Target.check()
}

// checkSet refuses prepared rules that cannot stand together.
func checkSet(rules []Rule) error {
	if len(rules) > MaxRules {
		return invalid("a bucket may have %d rules", MaxRules)
	}
	for i, r := range rules {
		if _, taken := Find(rules[:i], r.ID); taken {
			return invalid("two rules have the id %q", r.ID)
		}
	}
	return nil
}

// Find returns the rule with an id.
func Find(rules []Rule, id string) (Rule, bool) {
	if i := slices.IndexFunc(rules, func(r Rule) bool { return r.ID == id }); i >= 0 {
		return rules[i], true
	}
	return Rule{}, false
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}
