package pipeline

import (
	"context"
	"errors"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	versionHeader = "x-amz-version-id"
	versionParam  = "versionId"
	markerHeader  = "x-amz-delete-marker"
)

// Stat returns the version that the call names, for what no script sees of it:
// its tags, ACL and lock.
func (s *Session) Stat(ctx context.Context) (*blobstore.Object, error) {
	if err := s.demand(ctx); err != nil {
		return nil, err
	}
	o, err := s.Store().StatVersion(ctx, s.Bucket, s.call.Key, s.call.Version)
	if err != nil {
		return nil, err
	}
	return o, s.confirm(o)
}

// Amend changes the attributes of the version that the call names, and returns
// the result. It may call edit more than once, each time with a shallow copy.
func (s *Session) Amend(ctx context.Context, edit func(*blobstore.Object) error) (*blobstore.Object, error) {
	if err := s.demand(ctx); err != nil {
		return nil, err
	}
	options := blobstore.AmendOptions{Version: s.call.Version, BypassGovernance: s.bypassesGovernance()}
	return s.Store().Amend(ctx, s.Bucket, s.call.Key, options, func(old *blobstore.Object) (blobstore.Attributes, error) {
		if err := s.confirm(old); err != nil {
			return blobstore.Attributes{}, err
		}
		o := *old
		if err := edit(&o); err != nil {
			return blobstore.Attributes{}, err
		}
		return o.Attributes, s.confirmChange(old, &o)
	})
}

// AddVersion adds x-amz-version-id, unless the bucket has never had versioning.
func (s *Session) AddVersion(h *web.Header, o *blobstore.Object) {
	if id := s.versionID(o); id != "" {
		h.Set(versionHeader, id)
	}
}

func (s *Session) versionID(o *blobstore.Object) string {
	if o.Version == blobstore.NullVersion && s.Bucket.Config.Versioning == blobstore.Unversioned {
		return ""
	}
	return o.Version
}

// DescribeMarker adds the headers of a failure that is due to a delete marker.
func DescribeMarker(h *web.Header, err error) {
	if marker, ok := errors.AsType[*blobstore.MarkerError](err); ok {
		h.Set(markerHeader, "true")
		h.Set(versionHeader, marker.Version)
		if marker.Named {
			h.Set("last-modified", web.Date(marker.Modified))
			h.Set("allow", "DELETE")
		}
	}
}
