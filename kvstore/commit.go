package kvstore

import (
	"context"
	"fmt"
	"sync"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore/internal/journal"
)

const (
	maxWaitingCommits = 4096    // beyond this, callers are told to slow down
	maxBatchBytes     = 1 << 20 // a batch takes no further transaction once this full

	maxMemoryIndexBytes = 256 << 20 // of pairs; a larger index on a full disk stops writes

	// nudgeEvery batches, the journal's length is looked at: on a small volume
	// it could fill the reserve between two ticks.
	nudgeEvery = 16

	_ = uint(journal.MaxPayloadBytes - 2*(maxBatchBytes+MaxTxnBytes)) // a full batch fits a record
)

type request struct {
	txn  *Txn
	err  error
	done chan struct{}
}

// Commit applies txn if all its conditions hold, and returns once that is
// durable. A failed condition is ErrConflict. Once queued, a commit is seen
// through whatever becomes of ctx, so that its outcome is known.
func (s *Store) Commit(ctx context.Context, txn *Txn) error {
	if txn.err != nil || txn.size == 0 {
		return txn.err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	r := &request{txn: txn, done: make(chan struct{})}
	if err := s.enqueue(r); err != nil {
		return err
	}
	<-r.done
	return r.err
}

func (s *Store) enqueue(r *request) error {
	s.gate.RLock()
	defer s.gate.RUnlock()
	if s.closed {
		return ErrClosed
	}
	select {
	case s.queue <- r:
		return nil
	default:
		return ErrBusy
	}
}

func (s *Store) commitLoop() {
	var requests []*request
	for first := range s.queue {
		requests = append(requests[:0], first)
		for size := first.txn.size; size < maxBatchBytes && len(s.queue) > 0; {
			r := <-s.queue
			requests, size = append(requests, r), size+r.txn.size
		}
		err := s.commitBatch(requests)
		for _, r := range requests {
			if err != nil { // a refusal may rest on a neighbour's write, now void
				r.err = err
			}
			close(r.done)
		}
		clear(requests)
	}
}

// commitBatch sets each request's own outcome, or fails them all.
func (s *Store) commitBatch(requests []*request) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.makeIndexRoom(); err != nil {
		return err
	}
	g, err := s.acquire()
	if err != nil {
		s.nudge()
		return err
	}
	defer g.release()

	b := newBatch(g.index, s.digest, len(requests))
	room := sync.OnceValue(func() error {
		_, err := s.drives.WithRoom(0, drive.ForMetadata)
		return err
	})
	for _, r := range requests {
		r.err = s.leases.check(r.txn.leases...)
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
	record := b.record()
	if len(record.changes) == 0 {
		return nil
	}
	payload := record.encode()
	if err := s.journal.Append(payload); err != nil {
		return err
	}
	s.backlog.add(payload)

	w := g.index.NewWriter()
	record.write(w, b.revision)
	if err := w.Flush(); err != nil {
		// The commit is durable, and shows when the index has been rebuilt.
		// Until then reads fail, so nobody sees the state before it.
		_ = g.vet(fmt.Errorf("%w: the index took no write: %w", ErrCorrupt, err))
	}
	s.digest = record.digest
	s.feed.publish(record.changes, Revision(b.revision), func() { g.index.Publish(b.revision) })
	if b.revision%nudgeEvery == 0 && s.journal.SnapshotDue(int64(s.digest.Bytes)) {
		s.nudge()
	}
	return nil
}

// makeIndexRoom moves the index to memory if its disk is too full to write to.
func (s *Store) makeIndexRoom() error {
	if s.live.Load().index.HasRoom() {
		return nil
	}
	full := fmt.Errorf("%w: the disk that holds %s is full", ErrNoSpace, s.home.Dir)
	if s.digest.Bytes > maxMemoryIndexBytes {
		return full
	}
	return s.rebuild(full)
}
