package blobstore

import (
	"context"

	"github.com/ledgestore/ledge/internal/notify"
)

// DeleteOptions says what a delete is aimed at.
type DeleteOptions struct {
	// Version is destroyed for good. With "", a versioned bucket gets a delete marker.
	Version string

	// If is given the named version, or else the current object. For a delete
	// marker that is named, it is given that.
	If Condition

	BypassGovernance bool
	Expired          bool // a lifecycle rule asks for it, which its event says
}

// kinds returns the events for destroying a version and for adding a marker.
func (opts DeleteOptions) kinds() (erased, marked notify.Kind) {
	if opts.Expired {
		return notify.Expire, notify.ExpiredMarker
	}
	return notify.Delete, notify.DeleteMarker
}

// Deleted is the version that a delete destroyed, or the marker that it added.
type Deleted struct {
	Version string // "" if neither happened
	Marker  bool
}

// Delete removes the object under key, if there is one.
func (s *Store) Delete(ctx context.Context, b *Bucket, key string, cond Condition) error {
	_, err := s.DeleteVersion(ctx, b, key, DeleteOptions{If: cond})
	return err
}

// DeleteVersion is Delete with all that versioning adds. A version that does
// not exist is no error, and one that is locked is ErrLocked.
func (s *Store) DeleteVersion(ctx context.Context, b *Bucket, key string, opts DeleteOptions) (deleted Deleted, err error) {
	erased, marked := opts.kinds()
	err = s.revise(ctx, b, key, func(h *history) (err error) {
		deleted = Deleted{}
		target := h.current
		if opts.Version != "" {
			target, err = h.find(ctx, opts.Version)
		}
		if err == nil && opts.If != nil {
			err = opts.If(target)
		}
		switch {
		case err != nil:
			return err
		case opts.Version == "" && h.bucket.Config.Versioning != Unversioned:
			deleted, err = h.mark(ctx, marked)
			return err
		case target == nil:
			h.bury(opts.Version)
			return nil
		}
		if err := target.checkErasable(s.now(), opts.BypassGovernance); err != nil {
			return err
		}
		deleted = Deleted{Version: target.Version, Marker: target.DeleteMarker}
		if err := h.erase(ctx, target); err != nil {
			return err
		}
		return h.announce(ctx, erased, target)
	})
	return deleted, err
}

func (h *history) mark(ctx context.Context, kind notify.Kind) (Deleted, error) {
	if err := checkKey(h.key); err != nil {
		return Deleted{}, err
	}
	displaced, err := h.displaced(ctx)
	if err != nil {
		return Deleted{}, err
	}
	marker := &Object{Key: h.key, Modified: h.store.now(), Owner: h.bucket.Owner, DeleteMarker: true}
	if err = h.push(ctx, marker, displaced); err == nil {
		err = h.announce(ctx, kind, marker)
	}
	return Deleted{Version: marker.Version, Marker: true}, err
}
