package kvstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/kvstore/internal/index"
)

const maintainInterval = time.Second

func (s *Store) maintainLoop(ctx context.Context) {
	tick := time.NewTicker(maintainInterval)
	defer tick.Stop()
	var failure string
	for wake := s.wake; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		case <-wake:
		}
		err := s.Maintain(ctx)
		if err == nil || ctx.Err() != nil {
			wake, failure = s.wake, ""
			continue
		}
		wake = nil // what has just failed can wait for the tick
		if err.Error() != failure {
			failure = err.Error()
			s.log.Error("metadata upkeep failed", "cause", err)
		}
	}
}

// nudge asks for a round of upkeep now.
func (s *Store) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Maintain does one round of the upkeep that otherwise runs by itself: it looks
// after the index, restores the journal's mirrors, and trims it when that is due.
func (s *Store) Maintain(ctx context.Context) error {
	s.upkeep.Lock()
	defer s.upkeep.Unlock()
	if err := s.maintainIndex(ctx); err != nil {
		return err
	}
	stateBytes := int64(s.currentDigest().Bytes)
	s.drives.SetAside(int64(s.drives.Parity()+4) * stateBytes) // for a snapshot, and the logs before it
	err := s.journal.Ready()
	if err == nil && s.journal.SnapshotDue(stateBytes) {
		err = s.snapshot(ctx)
	}
	return err
}

// Snapshot trims the journal now, whether or not that is due.
func (s *Store) Snapshot(ctx context.Context) error {
	s.upkeep.Lock()
	defer s.upkeep.Unlock()
	return s.snapshot(ctx)
}

// Mirror returns once the whole journal is on enough of the usable drives.
func (s *Store) Mirror(context.Context) error { return s.journal.Mirror() }

func (s *Store) currentDigest() index.Digest {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.digest
}

func (s *Store) maintainIndex(ctx context.Context) error {
	defer s.discardRetired(false)
	g := s.live.Load()
	_ = g.vet(g.index.Present())
	if err := s.mendIndex(); err != nil || g != s.live.Load() {
		return err
	}
	g.index.Trim()
	digest := s.currentDigest()
	if g.restRounds > 0 {
		g.restRounds--
		return nil
	}
	if fits := s.home.Fits(digest); fits && g.index.Displaced() || g.purgeDue(digest) && (fits || g.index.InMemory()) {
		g.restRounds = purgeRestRounds // which only matters if it fails
		return s.purge(ctx)
	}
	return nil
}

// mendIndex rebuilds the index if it is no longer believed.
func (s *Store) mendIndex() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if fault := s.live.Load().fault.Load(); fault != nil {
		return s.rebuild(*fault)
	}
	return nil
}

// discardRetired removes the replaced indexes that nobody is reading. Closing
// one writes to its disk, so on a full disk it stays open.
func (s *Store) discardRetired(wait bool) {
	s.writing.Lock()
	retired := s.retired
	s.retired = nil
	s.writing.Unlock()

	retired = slices.DeleteFunc(retired, func(g *generation) bool {
		if wait {
			<-g.idle
		}
		if g.users.Load() > 0 || !g.index.HasRoom() {
			return false
		}
		if err := g.index.Discard(); err != nil {
			s.log.Warn("could not remove an old index", "cause", err)
		}
		return true
	})
	s.writing.Lock()
	defer s.writing.Unlock()
	s.retired = append(s.retired, retired...)
}

// Scrub checks the index against its digest and every copy of the journal
// against its checksums, and mends what differs. It returns how much did.
func (s *Store) Scrub(ctx context.Context) (mended int, err error) {
	s.upkeep.Lock()
	defer s.upkeep.Unlock()
	if mended, err = s.scrubIndex(ctx); err != nil {
		return mended, err
	}
	bad, err := s.journal.Scrub()
	if err == nil && s.journal.Damaged() {
		err = s.snapshot(ctx)
	}
	if err != nil {
		return mended, fmt.Errorf("scrub the journal: %w", err)
	}
	return mended + bad, nil
}

func (s *Store) scrubIndex(ctx context.Context) (mended int, err error) {
	v, err := s.view(nil)
	if err == nil {
		err = v.each(ctx, func(index.Pair) error { return nil })
		v.close()
	}
	if !errors.Is(err, ErrCorrupt) {
		return 0, err
	}
	return 1, s.mendIndex()
}
