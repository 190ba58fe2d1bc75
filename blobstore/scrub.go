package blobstore

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
)

// ScrubOptions says how a Scrub goes about it.
type ScrubOptions struct {
	// Heal rebuilds the shards that are known to be missing before anything
	// else, and moves those of offline drives to others where it can.
	Heal bool

	// Progress, if set, is told the bytes done so far and in all.
	Progress func(done, total int64)

	// Reached, if set, is told of places from which a later Scrub can go on,
	// given one as From. None lies past anything that must still be reported.
	Reached func(ScrubMark)
	From    ScrubMark
}

// ScrubMark is a place in a Scrub before which everything is sound.
type ScrubMark struct {
	Segment uint64 `json:"segment"`
	Bytes   int64  `json:"bytes"`
}

// ScrubReport is what a Scrub found.
type ScrubReport struct {
	Bytes    int64 // read and verified
	Repaired int   // shards and copies of metadata that were written anew
	Degraded int   // segments that can be read, and still lack a shard
	Unknown  int   // shard files that no record names, which are left alone

	LostCount int    // objects, uploads and KV values that are beyond repair
	Lost      []Lost // the first MaxLostListed of them

	UnavailableCount int    // those that cannot be read until offline drives return
	Unavailable      []Lost // likewise
}

// Scrub reads everything that the store holds from its disks, repairs what it
// can, and lists what it cannot. Every repair is durable as it is made, so one
// that is cut short loses no work.
func (s *Store) Scrub(ctx context.Context, opts ScrubOptions) (ScrubReport, error) {
	s.drives.Probe()
	census, err := s.blobs.Census(ctx)
	if err != nil {
		return ScrubReport{}, err
	}
	run := &scrubRun{store: s, unread: blob.Fates{}}
	var done int64
	total := census.Bytes
	pass := blob.Pass{Relocate: opts.Heal, Read: func(ctx context.Context, bytes int64) error {
		if done += bytes; opts.Progress != nil {
			opts.Progress(done, max(done, total))
		}
		return ctx.Err()
	}}
	if opts.Heal {
		total += census.RestoreBytes
		if err := s.restore(ctx, run, pass); err != nil {
			return run.report, fmt.Errorf("heal: %w", err)
		}
	}
	restored := done
	done, pass.From = done+opts.From.Bytes, opts.From.Segment
	pass.Done = func(segment uint64, o blob.Outcome) error {
		err := run.note(segment, o)
		if opts.Reached != nil && len(run.unread) == 0 && run.report.Degraded == 0 {
			opts.Reached(ScrubMark{Segment: segment + 1, Bytes: done - restored})
		}
		return err
	}
	err = s.blobs.Scrub(ctx, pass)
	if run.report.Bytes = done - restored; err == nil {
		err = run.finish(ctx)
	}
	if err != nil {
		return run.report, fmt.Errorf("scrub: %w", err)
	}
	return run.report, nil
}

func (s *Store) restore(ctx context.Context, run *scrubRun, pass blob.Pass) error {
	// The scrub that follows finds whatever this leaves.
	pass.Done = func(_ uint64, o blob.Outcome) error {
		run.report.Repaired += o.Rebuilt
		return nil
	}
	return s.blobs.Restore(ctx, pass)
}

// scrubRun gathers the results of one pass over the segments.
type scrubRun struct {
	store  *Store
	report ScrubReport
	unread blob.Fates
}

func (r *scrubRun) note(_ uint64, o blob.Outcome) error {
	r.report.Repaired += o.Rebuilt
	r.report.Degraded += o.Degraded
	maps.Copy(r.unread, o.Unread)
	return nil
}

// finish checks the metadata, names what is lost, and records that the pass is over.
func (r *scrubRun) finish(ctx context.Context) error {
	s := r.store
	mended, err := s.meta.Scrub(ctx)
	if r.report.Repaired += mended; unlessUnwritable(err) != nil {
		return err
	}
	if r.report.Unknown, err = s.blobs.Sweep(ctx); err != nil {
		return err
	}
	if err := s.nameLost(ctx, r.unread, &r.report); err != nil {
		return err
	}
	now := s.now()
	last := ScrubSummary{Finished: now, Lost: r.report.LostCount, Unavailable: r.report.UnavailableCount}
	return unlessUnwritable(s.saveScrubState(ctx, scrubState{Rested: now, Last: last}))
}

// unlessUnwritable drops the error of a store that takes no writes just now.
// Health reports that, and it should not hide what a scrub has found.
func unlessUnwritable(err error) error {
	if errors.Is(err, ErrReadOnly) || errors.Is(err, ErrNoSpace) {
		return nil
	}
	return err
}
