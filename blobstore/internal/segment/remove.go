package segment

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

// Remove durably deletes the segments' files. It asks every drive, since a
// repair may have left a shard where the layout no longer says, and fails if
// any drive could not do it.
func (s *Store) Remove(segments []uint64) error {
	s.Forget(segments...)
	return drive.All(s.drives.Drives(), func(d *drive.Drive) error {
		if err := d.Fault(); err != nil {
			return err
		}
		for _, id := range segments {
			if err := errors.Join(d.Remove(fileName(id)), d.Remove(fileName(id)+vfs.TempSuffix)); err != nil {
				return err
			}
		}
		return d.SyncDir(drive.SegmentsDir)
	})
}

// Change is a step that destroys or replaces a file of a segment that is still wanted.
type Change int

// The changes.
const (
	DropShard   Change = iota + 1 // delete the copy of a shard that has moved
	DropPartial                   // delete what a repair did not finish
	Publish                       // make what a repair has finished the shard
)

// Apply makes a change to a segment's files on d.
func (s *Store) Apply(c Change, segment uint64, d *drive.Drive) error {
	defer s.Forget(segment)
	switch name := fileName(segment); c {
	case DropShard:
		return d.Remove(name)
	case DropPartial:
		return d.Remove(name + vfs.TempSuffix)
	case Publish:
		return d.Publish(name)
	}
	return fmt.Errorf("change %d: %w", c, errors.ErrUnsupported)
}

// Found is a file in a drive's folder of segments.
type Found struct {
	Name    string // relative to the drive
	Segment uint64
	Partial bool // a repair did not finish it
}

// List returns the shard files on d.
func List(d *drive.Drive) ([]Found, error) {
	names, err := d.List(drive.SegmentsDir)
	var found []Found
	for _, name := range names {
		digits, partial := strings.CutSuffix(name, vfs.TempSuffix)
		if id, err := strconv.ParseUint(digits, 16, 64); err == nil {
			found = append(found, Found{Name: path.Join(drive.SegmentsDir, name), Segment: id, Partial: partial})
		}
	}
	return found, err
}
