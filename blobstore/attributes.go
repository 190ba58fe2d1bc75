package blobstore

import (
	"fmt"

	"github.com/ledgestore/ledge/internal/acl"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/wire"
)

// maxAttributeBytes bounds an object's attributes together. It is a
// backstop above the limits of any protocol.
const maxAttributeBytes = 64 << 10

// Attributes is what a writer says about an object.
type Attributes struct {
	Header    web.Header // such as content-type and x-amz-meta-*, stored as given
	Tags      []Tag
	ACL       acl.List
	Retention Retention
	LegalHold Hold
}

// Tag is one of an object's or a bucket's labels.
type Tag struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func (a Attributes) check() error {
	size := 0
	for _, f := range a.Header {
		size += len(f.Name) + len(f.Value) + 2
	}
	for _, t := range a.Tags {
		size += len(t.Key) + len(t.Value) + 2
	}
	for _, g := range a.ACL {
		size += len(g.User) + len(g.Group) + len(g.Permission) + 3
	}
	if size > maxAttributeBytes {
		return fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrAttributesTooLarge, size, maxAttributeBytes)
	}
	return nil
}

func (a Attributes) encode(w *wire.Writer) {
	w.Uint(uint64(len(a.Header)))
	for _, f := range a.Header {
		w.Text(f.Name)
		w.Text(f.Value)
	}
	w.Uint(uint64(len(a.Tags)))
	for _, t := range a.Tags {
		w.Text(t.Key)
		w.Text(t.Value)
	}
	if w.Bool(a.ACL != nil); a.ACL != nil {
		w.Uint(uint64(len(a.ACL)))
	}
	for _, g := range a.ACL {
		w.Text(g.User)
		w.Text(g.Group)
		w.Text(string(g.Permission))
	}
	if w.Text(string(a.Retention.Mode)); a.Retention.Mode != "" {
		w.Int(max(0, a.Retention.Until.UnixMilli()))
	}
	w.Text(string(a.LegalHold))
}

// decodeAttributes leaves no spare capacity, so that an append by one of the
// record's many readers cannot reach another.
func decodeAttributes(in *wire.Reader) (a Attributes) {
	if n := in.Count(); n > 0 {
		a.Header = make(web.Header, n)
		for i := range a.Header {
			a.Header[i] = web.Field{Name: in.Text(), Value: in.Text()}
		}
	}
	if n := in.Count(); n > 0 {
		a.Tags = make([]Tag, n)
		for i := range a.Tags {
			a.Tags[i] = Tag{Key: in.Text(), Value: in.Text()}
		}
	}
	if in.Bool() {
		a.ACL = make(acl.List, in.Count())
		for i := range a.ACL {
			a.ACL[i] = acl.Grant{User: in.Text(), Group: in.Text(), Permission: acl.Permission(in.Text())}
		}
	}
	if a.Retention.Mode = LockMode(in.Text()); a.Retention.Mode != "" {
		a.Retention.Until = fromMillis(in.Int())
	}
	a.LegalHold = Hold(in.Text())
	return a
}
