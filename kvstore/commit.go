package kvstore

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	maxWaitingCommits = 4096    // beyond this, callers are told to slow down
	maxBatchBytes     = 1 << 20 // a batch takes no further transaction once this full

	// maxQueueTime is for a shared store, each of whose batches may wait out a
	// timeout. A commit must not land long after its client has given up.
	maxQueueTime = 10 * time.Second
)

var errOverdue = fmt.Errorf("%w: the commit waited %v for its turn", ErrUnavailable, maxQueueTime)

type request struct {
	txn      *Txn
	deadline time.Time // for joining a batch; zero for none
	err      error
	done     chan struct{}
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
	txn = fence(ctx, txn)
	if s.relays() {
		if err := s.shared.commitFar(ctx, txn); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	r := &request{txn: txn, done: make(chan struct{})}
	if s.shared != nil {
		r.deadline = time.Now().Add(maxQueueTime)
	}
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
		if !first.deadline.IsZero() && time.Now().After(first.deadline) { // those behind it are younger
			first.err = errOverdue
			close(first.done)
			continue
		}
		requests = append(requests[:0], first)
		for size := first.txn.size; size < maxBatchBytes && len(s.queue) > 0; {
			r := <-s.queue
			requests, size = append(requests, r), size+r.txn.size
		}
		err := s.engine.commit(requests)
		for _, r := range requests {
			if err != nil { // a refusal may rest on a neighbour's write, now void
				r.err = err
			}
			close(r.done)
		}
		clear(requests)
	}
}
