package blobstore

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/kvstore"
)

// The patrol is the scrub that runs by itself.
const (
	patrolRest           = 7 * 24 * time.Hour  // between two passes
	maxPatrolLength      = 21 * 24 * time.Hour // a large store is read faster, to end within this
	minPatrolBytesPerSec = 8 << 20
	patrolSaveInterval   = time.Minute
)

// scrubState lets a patrol go on after a restart.
type scrubState struct {
	Rested time.Time    `json:"rested"`         // since when; the first pass also waits
	Next   uint64       `json:"next,omitempty"` // segment, while a pass is under way
	Last   ScrubSummary `json:"last"`
}

func (s *Store) loadScrubState(ctx context.Context) (state scrubState, err error) {
	entry, err := s.meta.Get(ctx, keyspace.Scrub)
	if err == nil {
		err = json.Unmarshal(entry.Value, &state)
	}
	if errors.Is(err, kvstore.ErrNotFound) {
		err = nil
	}
	return state, err
}

func (s *Store) saveScrubState(ctx context.Context, state scrubState) error {
	value, err := json.Marshal(state)
	if err != nil {
		return err
	}
	var txn kvstore.Txn
	txn.Frees() // or a full store would begin the same pass again and again
	txn.Put(keyspace.Scrub, value)
	return s.meta.Commit(ctx, &txn)
}

// patrol makes a slow pass over the store, if one is due.
func (s *Store) patrol(ctx context.Context) error {
	state, err := s.loadScrubState(ctx)
	switch {
	case err != nil:
		return err
	case state.Rested.IsZero():
		return s.saveScrubState(ctx, scrubState{Rested: s.now()})
	case s.now().Sub(state.Rested) < patrolRest:
		return nil
	}
	if _, err := s.drives.Writable(); err != nil { // it could not note that it had finished
		return err
	}
	census, err := s.blobs.Census(ctx)
	if err != nil {
		return err
	}
	rate := max(minPatrolBytesPerSec, float64(census.Bytes)/maxPatrolLength.Seconds())
	run, saved := &scrubRun{store: s, unread: blob.Fates{}}, s.now()
	err = s.blobs.Scrub(ctx, blob.Pass{
		From: state.Next,
		Read: func(ctx context.Context, bytes int64) error {
			pause.For(ctx, time.Duration(float64(bytes)/rate*float64(time.Second)))
			return ctx.Err()
		},
		Done: func(segment uint64, o blob.Outcome) error {
			// A restart goes back to the first loss, so that the pass still reports it.
			if err := run.note(segment, o); err != nil || len(run.unread) > 0 || s.now().Sub(saved) < patrolSaveInterval {
				return err
			}
			state.Next, saved = segment+1, s.now()
			return unlessUnwritable(s.saveScrubState(ctx, state))
		},
	})
	if err == nil {
		err = run.finish(ctx)
	}
	if err != nil {
		return err
	}
	for _, l := range run.report.Lost {
		s.log.Error("an object is beyond repair", "bucket", l.Bucket, "key", l.Key)
	}
	s.log.Info("finished a background scrub", "repaired", run.report.Repaired, "degraded", run.report.Degraded,
		"lost", run.report.LostCount, "unavailable", run.report.UnavailableCount)
	return nil
}
