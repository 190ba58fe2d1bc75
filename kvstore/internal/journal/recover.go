package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"slices"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

// Open recovers the journal, changing nothing. The first Ready or Append
// begins a new epoch.
func Open(drives *drive.Set, log *slog.Logger) (*Journal, error) {
	j := &Journal{drives: drives, log: log, tail: file{First: 1}}
	if err := j.readManifests(); err != nil {
		return nil, err
	}
	if j.tail.Epoch > 0 {
		if err := j.recoverTail(); err != nil {
			return nil, err
		}
	}
	return j, nil
}

// sighting is what one drive knows of the journal.
type sighting struct {
	manifest manifest
	highest  uint64 // epoch in any file's name
	used     bool   // it holds something that only an acknowledged record leads to
}

// readManifests adopts the newest manifest. It was written to parity+1 drives
// at least, so all but parity must answer for it to be among them.
func (j *Journal) readManifests() error {
	drives := j.drives.Drives()
	seen := make([]sighting, len(drives))
	errs := drive.Each(len(drives), func(i int) error { return seen[i].gather(drives[i]) })
	for _, s := range seen {
		j.highest = max(j.highest, s.highest, s.manifest.Tail.Epoch)
		if s.manifest.Tail.Epoch > j.tail.Epoch {
			j.files, j.tail = s.manifest.Files, s.manifest.Tail
		}
	}
	if errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(errs) > j.drives.Parity() {
		return fmt.Errorf("the journal's manifest is unreadable on %d drives: %w", len(errs), errors.Join(errs...))
	}
	if j.tail.Epoch == 0 && len(errs) > 0 && len(drives)-len(errs) <= j.drives.Parity() {
		// Those that answered may all be replacements, yet to be filled.
		return fmt.Errorf("no drive that answers has the journal: %w", errors.Join(errs...))
	}
	if j.tail.Epoch == 0 && slices.ContainsFunc(seen, func(s sighting) bool { return s.used }) {
		return fmt.Errorf("%w: the drives hold data, but none has %s", drive.ErrCorrupt, manifestName)
	}
	return nil
}

func (s *sighting) gather(d *drive.Drive) error {
	names, err := d.List(drive.JournalDir)
	if err != nil {
		return err
	}
	for _, name := range names {
		if epoch, ok := epochOf(name); ok {
			s.highest = max(s.highest, epoch)
		}
	}
	if err := d.ReadRecord(manifestName, &s.manifest); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	segments, err := d.List(drive.SegmentsDir)
	s.used = len(segments) > 0 || slices.ContainsFunc(names, func(name string) bool {
		_, ok := epochOf(name)
		return ok && sizeOf(d, drive.JournalDir+"/"+name) > 0
	})
	return err
}

// sizeOf returns a file's length, or -1 if it cannot be had.
func sizeOf(d *drive.Drive, name string) int64 {
	r, err := openReplica(d, name, vfs.Cached, 0)
	if err != nil {
		return -1
	}
	r.file.Close()
	return r.size
}

// recoverTail finds where the last epoch's log ends: at the first record that
// no copy has whole.
func (j *Journal) recoverTail() error {
	tail := &j.tail
	replicas, cause := j.openReplicas(*tail, j.drives.Drives(), vfs.Cached)
	defer closeReplicas(replicas)
	for {
		payload, ok := firstRecord(replicas, tail.Bytes, tail.next())
		if !ok {
			break
		}
		tail.Records++
		tail.Bytes += int64(frameSize(len(payload)))
	}

	witnessed := false
	for _, r := range replicas {
		// A record is begun only when the one before it is on every mirror.
		for offset := tail.Bytes; offset < r.size; offset += sectorBytes {
			if _, ok := r.recordAt(offset, tail.next()+1, math.MaxUint64); ok {
				return fmt.Errorf("%w: record %d of %s is damaged on every mirror, and later ones exist",
					drive.ErrCorrupt, tail.next(), tail.name())
			}
		}
		witnessed = witnessed || r.err == nil && slices.Contains(tail.On, r.file.Drive.ID)
		cause = errors.Join(cause, r.err)
	}
	if !witnessed {
		return errors.Join(fmt.Errorf("%w: no mirror of %s can be read to its end", drive.ErrCorrupt, tail.name()), cause)
	}
	tail.On = nil // what was just read may be in the page cache alone
	return nil
}
