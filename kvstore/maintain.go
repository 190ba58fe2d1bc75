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

func (e *embedded) maintainLoop(ctx context.Context) {
	tick := time.NewTicker(maintainInterval)
	defer tick.Stop()
	var failure string
	for wake := e.wake; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		case <-wake:
		}
		err := e.maintain(ctx)
		if err == nil || ctx.Err() != nil {
			wake, failure = e.wake, ""
			continue
		}
		wake = nil // what has just failed can wait for the tick
		if err.Error() != failure {
			failure = err.Error()
			e.log.Error("metadata upkeep failed", "cause", err)
		}
	}
}

// nudge asks for a round of upkeep now.
func (e *embedded) nudge() {
	select {
	case e.wake <- struct{}{}:
	default:
	}
}

// maintain looks after the index, restores the journal's mirrors, and trims it when that is due.
func (e *embedded) maintain(ctx context.Context) error {
	e.upkeep.Lock()
	defer e.upkeep.Unlock()
	if err := e.maintainIndex(ctx); err != nil {
		return err
	}
	stateBytes := int64(e.currentDigest().Bytes)
	e.drives.SetAside(int64(e.drives.Parity()+4) * stateBytes) // for a snapshot, and the logs before it
	err := e.journal.Ready()
	if err == nil && e.journal.SnapshotDue(stateBytes) {
		err = e.snapshot(ctx)
	}
	return err
}

func (e *embedded) trim(ctx context.Context) error {
	e.upkeep.Lock()
	defer e.upkeep.Unlock()
	return e.snapshot(ctx)
}

func (e *embedded) mirror() error { return e.journal.Mirror() }

func (e *embedded) currentDigest() index.Digest {
	e.writing.Lock()
	defer e.writing.Unlock()
	return e.digest
}

func (e *embedded) maintainIndex(ctx context.Context) error {
	defer e.discardRetired(false)
	g := e.live.Load()
	_ = g.vet(g.index.Present())
	if err := e.mendIndex(); err != nil || g != e.live.Load() {
		return err
	}
	g.index.Trim()
	digest := e.currentDigest()
	if g.restRounds > 0 {
		g.restRounds--
		return nil
	}
	if fits := e.home.Fits(digest); fits && g.index.Displaced() || g.purgeDue(digest) && (fits || g.index.InMemory()) {
		g.restRounds = purgeRestRounds // which only matters if it fails
		return e.purge(ctx)
	}
	return nil
}

// mendIndex rebuilds the index if it is no longer believed.
func (e *embedded) mendIndex() error {
	e.writing.Lock()
	defer e.writing.Unlock()
	if fault := e.live.Load().fault.Load(); fault != nil {
		return e.rebuild(*fault)
	}
	return nil
}

// discardRetired removes the replaced indexes that nobody is reading. Closing
// one writes to its disk, so on a full disk it stays open.
func (e *embedded) discardRetired(wait bool) {
	e.writing.Lock()
	retired := e.retired
	e.retired = nil
	e.writing.Unlock()

	retired = slices.DeleteFunc(retired, func(g *generation) bool {
		if wait {
			<-g.idle
		}
		if g.users.Load() > 0 || !g.index.HasRoom() {
			return false
		}
		if err := g.index.Discard(); err != nil {
			e.log.Warn("could not remove an old index", "cause", err)
		}
		return true
	})
	e.writing.Lock()
	defer e.writing.Unlock()
	e.retired = append(e.retired, retired...)
}

// scrub checks the index against its digest and every copy of the journal
// against its checksums, and mends what differs.
func (e *embedded) scrub(ctx context.Context) (mended int, err error) {
	e.upkeep.Lock()
	defer e.upkeep.Unlock()
	if mended, err = e.scrubIndex(ctx); err != nil {
		return mended, err
	}
	bad, err := e.journal.Scrub()
	if err == nil && e.journal.Damaged() {
		err = e.snapshot(ctx)
	}
	if err != nil {
		return mended, fmt.Errorf("scrub the journal: %w", err)
	}
	return mended + bad, nil
}

func (e *embedded) scrubIndex(ctx context.Context) (mended int, err error) {
	v, err := e.view(nil)
	if err == nil {
		err = v.each(ctx, func(index.Pair) error { return nil })
		v.close()
	}
	if !errors.Is(err, ErrCorrupt) {
		return 0, err
	}
	return 1, e.mendIndex()
}
