// Package acl holds S3's access control lists.
package acl

import (
	"errors"
	"fmt"
	"slices"
)

// MaxGrants bounds a list, as on S3.
const MaxGrants = 100

// Refusals of a list. They may come wrapped with the particulars.
var (
	ErrInvalid  = errors.New("invalid ACL")
	ErrMixed    = errors.New("only one of a canned ACL, grant headers and an ACL in the body may be given")
	ErrEmail    = errors.New("users have no email address; grant by id")
	ErrDisabled = errors.New("the bucket does not allow ACLs")
)

// Permission is one of S3's five, such as "READ".
type Permission string

// The permissions. FullControl includes the others.
const (
	Read        Permission = "READ"
	Write       Permission = "WRITE"
	ReadACL     Permission = "READ_ACP"
	WriteACL    Permission = "WRITE_ACP"
	FullControl Permission = "FULL_CONTROL"
)

// The groups, by the URIs that S3 gives them.
const (
	AllUsers           = "http://acs.amazonaws.com/groups/global/AllUsers"
	AuthenticatedUsers = "http://acs.amazonaws.com/groups/global/AuthenticatedUsers"
	LogDelivery        = "http://acs.amazonaws.com/groups/s3/LogDelivery" // has no members
)

// Grant gives a permission to a user, or else to a group.
type Grant struct {
	User       string     `json:"user,omitempty"`
	Group      string     `json:"group,omitempty"`
	Permission Permission `json:"permission"`
}

func (g Grant) public() bool { return g.Group == AllUsers || g.Group == AuthenticatedUsers }

// List is what is granted on a bucket or an object. Nil is the default, full
// control for the owner, and differs from a list that is empty.
type List []Grant

// OrDefault spells out the default.
func (l List) OrDefault(owner string) List {
	if l == nil {
		return List{{User: owner, Permission: FullControl}}
	}
	return l
}

// Public reports whether anything is granted to everyone, or to every user.
func (l List) Public() bool { return slices.ContainsFunc(l, Grant.public) }

// OnlyFor reports whether nothing is granted to any but these users.
func (l List) OnlyFor(users ...string) bool {
	return !slices.ContainsFunc(l, func(g Grant) bool { return !slices.Contains(users, g.User) })
}

// Gives reports whether user, who is "" if anonymous, has the permission.
func (l List) Gives(user string, p Permission, ignorePublic bool) bool {
	for _, g := range l {
		if g.Permission != p && g.Permission != FullControl || ignorePublic && g.public() {
			continue
		}
		if g.Group == AllUsers || user != "" && (g.User == user || g.Group == AuthenticatedUsers) {
			return true
		}
	}
	return false
}

// Check fails with ErrInvalid unless the list is well formed. Whether its users
// exist is for the caller to find out.
func (l List) Check() error {
	if len(l) > MaxGrants {
		return fmt.Errorf("%w: it can have %d grants at most", ErrInvalid, MaxGrants)
	}
	for _, g := range l {
		switch {
		case !slices.Contains([]Permission{Read, Write, ReadACL, WriteACL, FullControl}, g.Permission):
			return fmt.Errorf("%w: %.64q is not a permission", ErrInvalid, g.Permission)
		case (g.User == "") == (g.Group == ""):
			return fmt.Errorf("%w: a grantee needs either an id or a URI", ErrInvalid)
		case g.Group != "" && !g.public() && g.Group != LogDelivery:
			return fmt.Errorf("%w: %.100q is not a group", ErrInvalid, g.Group)
		}
	}
	return nil
}
