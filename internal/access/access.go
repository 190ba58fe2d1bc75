// Package access knows who a caller is and decides what it may do.
package access

import "errors"

// ErrDenied means that the caller lacks the right to do what it asked.
var ErrDenied = errors.New("access denied")

// RootUser is the name of the user who may do everything.
const RootUser = "root"

// AnonymousUser stands for the sender of an unsigned request. No user has this name.
const AnonymousUser = "anonymous"

// Caller is who sent a request. The zero Caller is anonymous.
type Caller struct {
	User      string
	AccessKey string
	Root      bool
	Limits    *Limits // nil if the key has all of its user's rights
}

// Limits narrows what a key may do, whatever is granted to its user.
type Limits struct {
	Buckets  []string `json:"buckets,omitempty"` // if any, the only ones
	ReadOnly bool     `json:"read_only,omitempty"`
}

// Anonymous reports whether the request carried no credentials.
func (c Caller) Anonymous() bool { return c.User == "" }

// Resource is what an action is applied to, with the settings that guard it.
type Resource struct {
	Bucket, Key string
	Owner       string // of the bucket
	Public      bool
}

// Allowed reports whether the caller may apply the action to the resource.
// Whatever no rule grants is denied.
func Allowed(c Caller, a Action, r Resource) bool {
	switch {
	case c.Root, r.Public && a == GetObject:
		return true
	case c.Anonymous():
		return false
	default:
		return !a.NeedsBucket() || c.User == r.Owner
	}
}
