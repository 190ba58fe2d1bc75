package blobstore

import "context"

// DeleteOptions says what a delete is aimed at.
type DeleteOptions struct {
	// Version is destroyed for good. With "", a versioned bucket gets a delete marker.
	Version string

	// If is given the named version, or else the current object. For a delete
	// marker that is named, it is given that.
	If Condition

	BypassGovernance bool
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
			deleted, err = h.mark(ctx)
			return err
		case target == nil:
			return nil
		}
		if err := target.checkErasable(s.now(), opts.BypassGovernance); err != nil {
			return err
		}
		deleted = Deleted{Version: target.Version, Marker: target.DeleteMarker}
		return h.erase(ctx, target)
	})
	return deleted, err
}

func (h *history) mark(ctx context.Context) (Deleted, error) {
	if err := checkKey(h.key); err != nil {
		return Deleted{}, err
	}
	displaced, err := h.displaced(ctx)
	if err != nil {
		return Deleted{}, err
	}
	marker := &Object{Key: h.key, Modified: h.store.now(), Owner: h.bucket.Owner, DeleteMarker: true}
	err = h.push(ctx, marker, displaced)
	return Deleted{Version: marker.Version, Marker: true}, err
}
