// Package policy holds a bucket's rules of access, and parses and evaluates the
// language of S3's bucket policies.
package policy

import "slices"

// Policy is a parsed bucket policy. It is never changed, and is stored as its text.
type Policy struct {
	text       string
	statements []statement
	public     bool
	readsTags  bool
}

// Effect is what a policy says about a request.
type Effect uint8

// The effects. One Deny outweighs any number of Allows.
const (
	Silent Effect = iota
	Allow
	Deny
)

// Evaluate returns what the policy says about r.
func (p *Policy) Evaluate(r *Request) Effect {
	effect, resource := Silent, r.resource()
	for i := range p.statements {
		if s := &p.statements[i]; s.effect > effect && s.applies(r, resource) {
			effect = s.effect
		}
	}
	return effect
}

// Public reports whether the policy grants anything to callers that it does
// not pin down by name or by network.
func (p *Policy) Public() bool { return p != nil && p.public }

// ReadsTags reports whether the policy needs the tags of existing objects.
func (p *Policy) ReadsTags() bool { return p != nil && p.readsTags }

// String returns the policy as it was written.
func (p *Policy) String() string { return p.text }

// MarshalText implements encoding.TextMarshaler.
func (p *Policy) MarshalText() ([]byte, error) { return []byte(p.text), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Policy) UnmarshalText(text []byte) error {
	parsed, err := parse(text)
	if err == nil {
		*p = *parsed
	}
	return err
}

type statement struct {
	effect     Effect
	users      clause[string] // or everyone
	actions    clause[glob]   // in lower case
	resources  clause[template]
	conditions []condition
}

const everyone = "*"

// clause is an element such as Action, or its opposite, NotAction.
type clause[T any] struct {
	items   []T
	negated bool
}

func (c clause[T]) covers(matches func(T) bool) bool {
	return slices.ContainsFunc(c.items, matches) != c.negated
}

func (s *statement) applies(r *Request, resource string) bool {
	if !s.users.covers(func(user string) bool { return user == everyone || user == r.User }) ||
		!s.actions.covers(func(action glob) bool { return action.matchesFold(r.Action) }) {
		return false
	}
	if r.Scope == SomeObject {
		if s.effect == Deny {
			return false
		}
	} else if !s.resources.covers(func(t template) bool { return t.matches(r, resource) }) {
		return false
	}
	for i := range s.conditions {
		if !s.conditions[i].holds(r, s.effect) {
			return false
		}
	}
	return true
}

func (s *statement) public() bool {
	return s.effect == Allow && slices.Contains(s.users.items, everyone) &&
		!slices.ContainsFunc(s.conditions, func(c condition) bool { return c.pinsCaller })
}
