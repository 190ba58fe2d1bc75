package blob

import (
	"context"
	"errors"
	"slices"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// Sweep removes the files that repairs left behind, and counts those of
// segments that have no record. Those stay: a record that cannot be found is no
// proof that the bytes are not wanted.
func (s *Store) Sweep(ctx context.Context) (unknown int, err error) {
	if !s.leads(ctx) {
		r, err := s.command(ctx, order{Sweep: true})
		return r.Unknown, err
	}
	for _, d := range s.drives.Drives() {
		if !d.Online() {
			continue
		}
		files, err := segment.List(d)
		for i := 0; i < len(files) && err == nil; i++ {
			if err = s.sweep(ctx, d, files[i]); errors.Is(err, kvstore.ErrNotFound) {
				unknown, err = unknown+s.countUnknown(d, files[i]), nil
			}
		}
		if err != nil && d.Online() {
			return unknown, err
		}
	}
	return unknown, nil
}

func (s *Store) sweep(ctx context.Context, d *drive.Drive, file segment.Found) error {
	s.repairing.Lock()
	defer s.repairing.Unlock()
	r, err := s.loadSegment(s.asKnown(ctx), file.Segment)
	if err != nil || !file.Partial && slices.Contains(r.Drives, d.ID) {
		return err
	}
	// A commit in doubt may yet name this file, until the journal has moved on.
	apply, err := s.prepare(ctx, r, d)
	switch {
	case err != nil, s.meta.Mirror(ctx) != nil:
		return nil // it can wait for the next sweep
	case file.Partial:
		return apply(segment.DropPartial)
	}
	return apply(segment.DropShard)
}

// countUnknown returns 1 if the file is still there, and was not just removed with its record.
func (s *Store) countUnknown(d *drive.Drive, file segment.Found) int {
	if !d.Has(file.Name) {
		return 0
	}
	s.log.Warn("a shard file has no record, and is left alone", "drive", d.String(), "file", file.Name)
	return 1
}
