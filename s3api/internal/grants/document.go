package grants

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/acl"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const aclRoot = "AccessControlPolicy"

// request is an ACL as a caller asks for it.
type request struct {
	acl.Request
	owner string // as a document names it, if it does
}

// read takes an ACL from the headers or else from the body.
func read(c *call.Call) (request, error) {
	asked, err := acl.RequestOf(c.Header)
	switch hasBody := c.Length != 0; {
	case err != nil:
		return request{}, err
	case hasBody && asked.Empty():
		return readDocument(c)
	case c.Length > 0:
		return request{}, s3err.New(s3err.UnexpectedContent, "An ACL may be given by headers or in the body, not both.")
	case asked.Empty():
		return request{}, s3err.New(s3err.MissingSecurityHeader, "An ACL must be given, by headers or in the body.")
	default:
		return request{Request: asked}, nil
	}
}

func readDocument(c *call.Call) (request, error) {
	var document struct {
		Owner             struct{ ID string }
		AccessControlList *struct {
			Grant []struct {
				Grantee    struct{ ID, URI, EmailAddress string }
				Permission string
			}
		}
	}
	if err := c.ReadXML(aclRoot, call.MaxSettingsBytes, &document); err != nil {
		return request{}, err
	}
	if document.AccessControlList == nil {
		return request{}, s3err.New(s3err.MalformedACLError, "The ACL has no AccessControlList.")
	}
	grants := acl.List{}
	for _, g := range document.AccessControlList.Grant {
		if g.Grantee.EmailAddress != "" && g.Grantee.ID == "" {
			return request{}, acl.ErrEmail
		}
		grants = append(grants, acl.Grant{
			User: strings.TrimSpace(g.Grantee.ID), Group: strings.TrimSpace(g.Grantee.URI),
			Permission: acl.Permission(strings.TrimSpace(g.Permission)),
		})
	}
	// The order means nothing. Groups go first, as they do in a canned ACL.
	slices.SortStableFunc(grants, func(a, b acl.Grant) int { return strings.Compare(b.Group, a.Group) })
	if err := grants.Check(); err != nil {
		return request{}, s3err.New(s3err.MalformedACLError, "%v", err)
	}
	return request{Request: acl.Request{Grants: grants}, owner: strings.TrimSpace(document.Owner.ID)}, nil
}

func (r request) resolve(owner, bucketOwner string) (acl.List, error) {
	if r.owner != "" && r.owner != owner {
		return nil, fmt.Errorf("%w: an ACL cannot change the owner", access.ErrDenied)
	}
	return r.For(owner, bucketOwner)
}

func render(owner string, grants acl.List) *web.Response {
	const grantee = `Grantee xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type=`
	w := xmlio.NewWriter(aclRoot)
	w.User("Owner", owner)
	w.Open("AccessControlList")
	for _, g := range grants.OrDefault(owner) {
		w.Open("Grant")
		if g.Group != "" {
			w.Open(grantee + `"Group"`)
			w.Text("URI", g.Group)
		} else {
			w.Open(grantee + `"CanonicalUser"`)
			w.Text("ID", g.User)
			w.Text("DisplayName", g.User)
		}
		w.Close("Grantee")
		w.Text("Permission", string(g.Permission))
		w.Close("Grant")
	}
	w.Close("AccessControlList")
	return w.Response()
}
