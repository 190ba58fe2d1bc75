package blob

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// join begins what every node of a cluster does, whether it leads or not.
func (s *Store) join(ctx context.Context) {
	s.team.fence.tickets = map[drive.ID]string{}
	s.stops = append(s.stops,
		s.cluster.Answer(fenceService, s.answerPermit),
		s.cluster.Answer(rollService, s.answerRoll),
		s.meta.Watch(keyspace.Segment, func(key string) { s.team.changed.add(ids.Last(key)) }),
		s.meta.WatchGaps(func() { s.janitor.resurvey.Store(true) }),
	)
	s.workers.Go(func() {
		everyBeat(ctx, func() {
			s.shards.Forget(s.team.changed.take()...) // an open file keeps its space
			s.uploads.rotateIfUnusable(ctx)           // an idle writer would keep its segment from being spread
			s.survivors.rotateIfUnusable(ctx)
			s.uploads.rotateIfSparse(ctx)
		})
	})
}

// answerRoll tells the leader what this node uses.
func (s *Store) answerRoll(ctx context.Context, request []byte) ([]byte, error) {
	var q question
	if err := json.Unmarshal(request, &q); err != nil {
		return nil, err
	}
	s.team.leader.Store(&q.Leader)
	if q.Leave != 0 {
		s.leave(q.Leave)
	}
	if q.Retiring {
		if err := s.drives.Refresh(); err != nil {
			return nil, err
		}
		s.awaitPlacements()
	}
	if len(q.Condemned) > 0 { // first, so that a reader which comes too late for the answer sees the verdict
		if err := s.meta.Sync(ctx); err != nil {
			return nil, err
		}
	}
	return json.Marshal(answer{
		Writing: s.writers.segments(),
		Reading: slices.DeleteFunc(q.Condemned, func(id uint64) bool { return !s.readers.busy(id) }),
		Frozen:  s.frozen.newest(),
		Damaged: s.mender.damaged.take(),
	})
}

// leave has this node's packers give up a segment.
func (s *Store) leave(id uint64) {
	s.uploads.rotateFrom(id)
	s.survivors.rotateFrom(id)
}

// asKnown lets ctx read cached records without asking the database whether
// they have changed. That is enough for those of blobs and segments: caches are
// never behind what the node has read, and a segment's files stay until the
// node has seen it condemned.
func (s *Store) asKnown(ctx context.Context) context.Context {
	if s.cluster == nil {
		return ctx
	}
	return kvstore.AsOf(ctx, s.opened)
}
