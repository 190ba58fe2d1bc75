// Package acl holds S3's access control lists.
package acl

// Permission is one of S3's five, such as "READ".
type Permission string

// Grant gives a permission to a user, or else to a group.
type Grant struct {
	User       string     `json:"user,omitempty"`
	Group      string     `json:"group,omitempty"`
	Permission Permission `json:"permission"`
}

// List is what is granted on a bucket or an object. Nil is the default, full
// control for the owner, and differs from a list that is empty.
type List []Grant
