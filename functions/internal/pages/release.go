package pages

import (
	"bytes"
	"context"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

const disownPause = 250 * time.Millisecond

// Release ends the claim, after any write that is under way. What is staged is
// dropped. In a cluster, a release that fails is finished in the background.
func (d *Database) Release(ctx context.Context) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	d.broken = ErrFenced
	err := d.deleteOwner(ctx, d.fence)
	if err != nil {
		d.disown(ctx)
	}
	return err
}

func (d *Database) deleteOwner(ctx context.Context, revision kvstore.Revision) error {
	var txn kvstore.Txn
	txn.IfRevision(d.id.key(owners), revision)
	txn.Delete(d.id.key(owners))
	return unlessConflict(d.store.commit(ctx, d.id.Namespace, &txn, 0))
}

// disown keeps trying to delete the owner record that a failure may have left. For
// as long as its lease holds, that would keep every other node from ringing the
// object's alarm, while this one has forgotten the object.
func (d *Database) disown(ctx context.Context) {
	if d.store.fences == nil || d.record == nil || d.tenure == nil {
		return
	}
	ctx = context.WithoutCancel(ctx)
	d.store.workers.Go(func() {
		for {
			select {
			case <-d.tenure.lost:
				return
			case <-time.After(disownPause):
			}
			owner, err := d.store.find(ctx, d.id.key(owners))
			if err == nil && (!bytes.Equal(owner.Value, d.record) || d.deleteOwner(ctx, owner.Revision) == nil) {
				return
			}
		}
	})
}
