package blobstore

import (
	"cmp"
	"context"

	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/internal/notify"
)

// Outbox returns the events that the buckets' notification rules have recorded.
func (s *Store) Outbox() outbox.Outbox { return outbox.New(s.meta) }

// announce adds to the transaction an event about o for each rule that asks for
// one. The commit is conditional on the bucket's record, and so on its rules.
func (h *history) announce(ctx context.Context, kind notify.Kind, o *Object) (err error) {
	b := h.bucket
	if len(b.Config.Notify) == 0 {
		return nil
	}
	cause, now := notify.CauseOf(ctx), h.store.now()
	if kind == notify.Put && cause.Key == h.key {
		kind = cmp.Or(cause.Kind, kind)
	}
	e := outbox.Event{
		Kind: kind, Time: now, Due: now, Bucket: b.Name, Owner: b.Owner, Key: h.key, ETag: o.ETag, Size: o.Size,
		Principal: cause.Principal, Client: cause.Client, RequestID: cause.RequestID, Depth: cause.Depth,
	}
	if b.Config.Versioning != Unversioned {
		e.Version = o.Version
	}
	for _, rule := range b.Config.Notify {
		if !rule.Matches(kind, h.key) {
			continue
		}
		if e.Sequence == 0 {
			if e.Sequence, err = h.store.ids.Ordered(ctx, h.txn, b.ID, h.key); err != nil {
				return err
			}
		}
		e.Target = rule.Target
		if err := h.store.Outbox().Add(ctx, h.txn, outbox.Queue{Bucket: b.ID, Rule: rule.ID}, &e); err != nil {
			return err
		}
	}
	return nil
}
