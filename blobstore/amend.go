package blobstore

import (
	"context"
	"errors"
)

// AmendOptions says which version an Amend changes.
type AmendOptions struct {
	Version          string // "" for the current one
	BypassGovernance bool
}

// Amend replaces the attributes of a version by those that edit returns for it,
// and returns the result. It may call edit more than once. A retention that
// binds can only be extended.
func (s *Store) Amend(ctx context.Context, b *Bucket, key string, opts AmendOptions, edit func(*Object) (Attributes, error)) (amended *Object, err error) {
	err = s.revise(ctx, b, key, func(h *history) error {
		old, err := h.find(ctx, opts.Version)
		if err == nil {
			err = checkFound(old, opts.Version)
		}
		if err != nil {
			return err
		}
		o := *old
		if o.Attributes, err = edit(old); err != nil {
			return err
		}
		if err := errors.Join(o.check(), o.checkLockable(h.bucket), old.Retention.checkChange(o.Retention, s.now(), opts.BypassGovernance)); err != nil {
			return err
		}
		amended = &o
		h.rewrite(old, amended)
		return nil
	})
	return amended, err
}
