package segment

import (
	"errors"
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

// Discard deletes the copy that d has of a shard which has moved.
func (s *Store) Discard(segment uint64, d *drive.Drive) error {
	s.Forget(segment)
	return d.Remove(fileName(segment))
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
