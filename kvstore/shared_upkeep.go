package kvstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/kvstore/internal/index"
	"github.com/ledgestore/ledge/kvstore/internal/postgres"
)

// trimInterval is the least time for which a change stays in the feed.
const trimInterval = 2 * time.Minute

func (e *shared) maintainLoop(ctx context.Context) {
	for pause.For(ctx, trimInterval) {
		if err := e.maintain(ctx); err != nil && ctx.Err() == nil {
			e.log.Warn("could not trim the change feed", "cause", err)
		}
	}
}

// maintain trims the feed to where it stood at the last round.
func (e *shared) maintain(ctx context.Context) error {
	now, _ := e.follower.now()
	return e.db.Trim(ctx, e.trimTo.Swap(now.Revision))
}

// scrub mends nothing: the only other copies are the database's own.
func (e *shared) scrub(ctx context.Context) (int, error) {
	v, err := e.moment(ctx)
	if err != nil {
		return 0, err
	}
	defer v.close()
	return 0, v.each(ctx, func(index.Pair) error { return nil })
}

func (*shared) trim(context.Context) error { return nil }

func (*shared) mirror() error { return nil }

func (e *shared) stats() Stats {
	now, live := e.follower.now()
	return Stats{Pairs: int64(live.Count), Bytes: int64(live.Bytes), Batches: int64(now.Revision)}
}

// CopyFrom fills a shared store with every pair of source, each with its
// revision. It reads them back, and commits all or none. If the store has ever
// been written to, it fails with ErrConflict.
func (s *Store) CopyFrom(ctx context.Context, source *Store) error {
	if s.shared == nil {
		return fmt.Errorf("copy to a store that is not shared: %w", errors.ErrUnsupported)
	}
	v, err := source.engine.moment(ctx)
	if err != nil {
		return err
	}
	defer v.close()
	err = s.shared.db.Fill(ctx, v.walker, v.digest, v.revision)
	if errors.Is(err, postgres.ErrNotEmpty) {
		return fmt.Errorf("%w: %w", ErrConflict, err)
	}
	if err == nil {
		s.shared.catchUp()
	}
	return err
}
