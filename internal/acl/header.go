package acl

import (
	"fmt"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
)

const (
	cannedHeader = "x-amz-acl"
	grantPrefix  = "x-amz-grant-"
)

// BucketOwnerFullControl is the canned ACL that hands an object over.
const BucketOwnerFullControl = "bucket-owner-full-control"

// Request is an ACL as headers ask for it: by a name, by grants, or not at all.
type Request struct {
	Canned string
	Grants List
}

// RequestOf reads x-amz-acl and x-amz-grant-*.
func RequestOf(h web.Header) (r Request, err error) {
	for _, f := range h {
		if f.Name == cannedHeader {
			r.Canned = h.Get(cannedHeader)
		} else if name, ok := strings.CutPrefix(f.Name, grantPrefix); ok && f.Value != "" {
			if strings.Contains(name, "_") { // a policy's condition would not see it
				return Request{}, fmt.Errorf("%w: %.64q is not a grant header", ErrInvalid, f.Name)
			}
			permission := Permission(strings.ToUpper(strings.ReplaceAll(name, "-", "_")))
			if r.Grants, err = r.Grants.withGrantees(f.Value, permission); err != nil {
				return Request{}, err
			}
		}
	}
	if r.Canned != "" && r.Grants != nil {
		return Request{}, ErrMixed
	}
	return r, nil
}

// withGrantees appends the grantees of a header, such as `id="ann", id="bob"`.
func (l List) withGrantees(value string, p Permission) (List, error) {
	for grantee := range strings.SplitSeq(value, ",") {
		kind, name, _ := strings.Cut(grantee, "=")
		name = strings.Trim(name, `" `)
		switch strings.ToLower(strings.TrimSpace(kind)) {
		case "id":
			l = append(l, Grant{User: name, Permission: p})
		case "uri":
			l = append(l, Grant{Group: name, Permission: p})
		case "emailaddress":
			return nil, ErrEmail
		default:
			return nil, fmt.Errorf("%w: the grantee %.100q must be id=USER or uri=GROUP", ErrInvalid, grantee)
		}
		if len(l) > MaxGrants {
			break
		}
	}
	return l, l.Check()
}

// Empty reports whether no ACL was asked for.
func (r Request) Empty() bool { return r.Canned == "" && r.Grants == nil }

// For returns the list that is asked for, on something that owner has in a
// bucket of bucketOwner's.
func (r Request) For(owner, bucketOwner string) (List, error) {
	full := Grant{User: owner, Permission: FullControl}
	switch r.Canned {
	case "":
		return r.Grants, nil
	case "private", "aws-exec-read":
		return nil, nil
	case "public-read":
		return List{{Group: AllUsers, Permission: Read}, full}, nil
	case "public-read-write":
		return List{{Group: AllUsers, Permission: Read}, {Group: AllUsers, Permission: Write}, full}, nil
	case "authenticated-read":
		return List{{Group: AuthenticatedUsers, Permission: Read}, full}, nil
	case "log-delivery-write":
		return List{{Group: LogDelivery, Permission: Write}, {Group: LogDelivery, Permission: ReadACL}, full}, nil
	case "bucket-owner-read":
		return shared(full, Grant{User: bucketOwner, Permission: Read}), nil
	case BucketOwnerFullControl:
		return shared(full, Grant{User: bucketOwner, Permission: FullControl}), nil
	default:
		return nil, fmt.Errorf("%w: %.64q is not a canned ACL", ErrInvalid, r.Canned)
	}
}

func shared(owner, other Grant) List {
	if owner.User == other.User {
		return nil
	}
	return List{owner, other}
}
