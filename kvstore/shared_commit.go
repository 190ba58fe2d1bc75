package kvstore

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/kvstore/internal/index"
	"github.com/ledgestore/ledge/kvstore/internal/postgres"
)

const _ uint = postgres.SmallValueBytes - max(counterBytes, courseBytes) // a batch is shown what it does sums on

func (e *shared) commit(requests []*request) error {
	from, _ := e.follower.now()
	asked := time.Now()
	turn, err := e.db.Begin(from.Position, needsOf(requests))
	if err != nil {
		return err
	}
	b := newBatch(turn, turn.Head.Revision+1, len(requests))
	for _, r := range requests {
		if r.err = checkLeases(turn, r.txn.leases); r.err == nil {
			r.err = b.fold(r.txn)
		}
	}
	if puts, deletes := b.effect(); len(puts)+len(deletes) == 0 {
		turn.Abandon()
	} else if err := turn.Commit(puts, deletes); err != nil {
		return err
	}
	// A refused writer needs the news too, or it would try again from the same cache.
	if _, ok := e.follower.absorb(from, &turn.News, asked); !ok {
		e.catchUp()
	}
	e.follower.announce()
	return nil
}

// needsOf lists all that folding requests will look at.
func needsOf(requests []*request) (n postgres.Needs) {
	for _, r := range requests {
		for _, c := range r.txn.conditions {
			if c.test == prefixIsEmpty {
				n.Prefixes = append(n.Prefixes, []byte(c.key))
			} else {
				n.Keys = append(n.Keys, []byte(c.key))
			}
		}
		for _, m := range r.txn.mutations {
			n.Keys = append(n.Keys, []byte(m.key))
		}
		for _, t := range r.txn.tracks {
			n.Keys = append(n.Keys, []byte(t.counter), []byte(t.course))
		}
		for _, lease := range r.txn.leases {
			n.Leases = append(n.Leases, postgres.Lease(lease))
		}
		n.Bytes += r.txn.size
	}
	slices.SortFunc(n.Keys, bytes.Compare)
	n.Keys = slices.CompactFunc(n.Keys, bytes.Equal)
	return n
}

func checkLeases(turn *postgres.Turn, leases []Lease) error {
	for _, lease := range leases {
		held, err := turn.Held(postgres.Lease(lease))
		if err != nil {
			return fmt.Errorf("%w: check a lease: %s", ErrUnavailable, err.Error()) // whatever became of that, this commit is not in doubt
		}
		if !held {
			return ErrLeaseLost
		}
	}
	return nil
}

// effect returns the batch's net effect.
func (b *batch) effect() (puts []index.Pair, deletes [][]byte) {
	for _, s := range b.written {
		if s.after.Revision != 0 {
			puts = append(puts, s.after)
		} else if s.before.Revision != 0 {
			deletes = append(deletes, s.after.Key)
		}
	}
	return puts, deletes
}
