package blob

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/internal/pause"
)

const (
	leadLease    = "blobs"
	beatInterval = time.Second
)

// team is a Store's part in a cluster.
//
// Every node reads and writes, and one, the leader, changes segments once they
// are written: it seals, repairs, spreads and removes them. Which segments are
// in use is known only to the node that uses them, so that a read costs no
// commit, and the leader asks before it acts. A node that has lost its lease is
// not waited for. Its links then fail on the segment's revision, and its reads
// on missing files, so neither goes wrong unseen.
type team struct {
	leading atomic.Bool
	leader  atomic.Pointer[string] // the node that last called the roll
	absent  absentees
	changed worklist // segments whose files the leader may have removed
	fence   fence
}

// termKey marks the context of the leader's own work.
type termKey struct{}

// leads reports whether work under ctx may change segments.
func (s *Store) leads(ctx context.Context) bool {
	return s.cluster == nil || ctx.Value(termKey{}) != nil
}

// Lead runs upkeep whenever this node is the leader, until ctx ends. Reclaim,
// Mend and Spread need the context that upkeep is given.
func (s *Store) Lead(ctx context.Context, upkeep func(context.Context)) {
	if s.cluster == nil {
		upkeep(ctx)
		return
	}
	s.meta.Lead(ctx, leadLease, func(term context.Context) {
		term = context.WithValue(term, termKey{}, true)
		s.log.Info("this node now looks after the stored data")
		s.takeOver()
		defer s.team.leading.Store(false)
		defer s.survivors.rotateFrom(anySegment)
		defer s.takeOrders(term)()

		var beat sync.WaitGroup
		beat.Go(func() {
			// Even with nothing to ask: that is how nodes find the leader, and report damage.
			everyBeat(term, func() { _, _ = s.callRoll(term, question{}) })
		})
		upkeep(term)
		beat.Wait()
	})
}

// takeOver forgets what an earlier term knew, since others have led meanwhile.
func (s *Store) takeOver() {
	s.team.leading.Store(true)
	s.team.absent.reset()
	s.janitor.resurvey.Store(true)
	clear(s.janitor.sparse)
	s.mender.search = 0
	s.mender.setback.Store(nil)
}

// everyBeat runs step at once, and then regularly until ctx ends.
func everyBeat(ctx context.Context, step func()) {
	for ctx.Err() == nil {
		step()
		pause.For(ctx, beatInterval)
	}
}
