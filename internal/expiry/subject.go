package expiry

import (
	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/lifecycle"
)

// Subject returns what lifecycle rules look at in a version.
func Subject(o *blobstore.Object) lifecycle.Subject {
	s := lifecycle.Subject{Key: o.Key, Created: o.Modified, Size: o.Size, Bodiless: o.DeleteMarker}
	for _, tag := range o.Tags {
		s.Tags = append(s.Tags, lifecycle.Tag(tag))
	}
	return s
}
