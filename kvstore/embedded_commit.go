package kvstore

import (
	"fmt"
	"sync"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore/internal/index"
	"github.com/ledgestore/ledge/kvstore/internal/journal"
)

const (
	maxMemoryIndexBytes = 256 << 20 // of pairs; a larger index on a full disk stops writes

	// nudgeEvery batches, the journal's length is looked at: on a small volume
	// it could fill the reserve between two ticks.
	nudgeEvery = 16

	_ = uint(journal.MaxPayloadBytes - 2*(maxBatchBytes+MaxTxnBytes)) // a full batch fits a record
)

func (e *embedded) commit(requests []*request) error {
	e.writing.Lock()
	defer e.writing.Unlock()
	if err := e.makeIndexRoom(); err != nil {
		return err
	}
	g, err := e.use()
	if err != nil {
		e.nudge()
		return err
	}
	defer g.release()

	b := newBatch(indexGround{g.index}, g.index.Published()+1, len(requests))
	room := sync.OnceValue(func() error {
		_, err := e.drives.WithRoom(0, drive.ForMetadata)
		return err
	})
	for _, r := range requests {
		r.err = e.check(r.txn.leases...)
		if r.err == nil && (r.txn.grows || !r.txn.frees) {
			r.err = room()
		}
		if r.err == nil {
			r.err = g.vet(b.fold(r.txn))
		}
	}
	if err := g.fault.Load(); err != nil {
		return *err
	}
	record := b.record(e.digest)
	if len(record.changes) == 0 {
		return nil
	}
	payload := record.encode()
	if err := e.journal.Append(payload); err != nil {
		return err
	}
	e.backlog.add(payload)

	w := g.index.NewWriter()
	record.write(w, b.revision)
	if err := w.Flush(); err != nil {
		// The commit is durable, and shows when the index has been rebuilt.
		// Until then reads fail, so nobody sees the state before it.
		_ = g.vet(fmt.Errorf("%w: the index took no write: %w", ErrCorrupt, err))
	}
	e.digest = record.digest
	e.feeds.caches.publish(record.changes, Revision(b.revision), func() { g.index.Publish(b.revision) })
	e.feeds.watchers.publish(record.changes, Revision(b.revision), nil)
	if b.revision%nudgeEvery == 0 && e.journal.SnapshotDue(int64(e.digest.Bytes)) {
		e.nudge()
	}
	return nil
}

// makeIndexRoom moves the index to memory if its disk is too full to write to.
func (e *embedded) makeIndexRoom() error {
	if e.live.Load().index.HasRoom() {
		return nil
	}
	full := fmt.Errorf("%w: the disk that holds %s is full", ErrNoSpace, e.home.Dir)
	if e.digest.Bytes > maxMemoryIndexBytes {
		return full
	}
	return e.rebuild(full)
}

// indexGround is the ground of an embedded store's batch.
type indexGround struct{ index *index.Index }

func (g indexGround) Pair(key []byte) (index.Pair, error) {
	p, _, err := g.index.Get(key)
	return p, err
}

func (g indexGround) AnyUnder(prefix string, match func(key []byte) bool) (bool, error) {
	c := g.index.Scan([]byte(prefix))
	defer c.Close()
	for ok := c.Seek(nil); ok; ok = c.Next() {
		if match(c.Pair().Key) {
			return true, nil
		}
	}
	return false, c.Err()
}
