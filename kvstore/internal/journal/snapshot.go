package journal

import (
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

const (
	// minTrimBytes of logs are not worth a snapshot, however small the state.
	minTrimBytes = 4 << 20

	// On a small volume they are: this many times as much must fit the reserve.
	trimsPerReserve = 32
)

// SnapshotDue reports whether a snapshot of about stateBytes would pay for itself.
func (j *Journal) SnapshotDue(stateBytes int64) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	total := bytesOf(j.files) + j.tail.Bytes
	recent := bytesOf(j.files[newestSnapshot(j.files)+1:]) + j.tail.Bytes
	least := min(minTrimBytes, j.drives.Reserve()/trimsPerReserve)
	// Two generations come to four states at most, so more means that it has shrunk.
	return j.damaged || recent > max(least, stateBytes) || total > 4*stateBytes+3*least
}

// newestSnapshot returns its place among files, or -1 if there is none.
func newestSnapshot(files []file) int {
	for i, f := range slices.Backward(files) {
		if f.Snapshot {
			return i
		}
	}
	return -1
}

// Snapshot is the whole state on its way to the drives, while records go on
// being appended. There is one at a time, and it must be closed.
type Snapshot struct {
	journal *Journal
	file    file
	drives  []*drive.Drive
	copies  *copyWriter
	offered bool // a manifest may name it
}

// BeginSnapshot starts a snapshot of the state after the last record so far.
func (j *Journal) BeginSnapshot(stateBytes int64) (*Snapshot, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	// The mirrors may share a volume, and deletes must still find room on it.
	drives, err := j.drives.WithRoom(stateBytes*int64(j.copies()+1), drive.ForFreeing)
	if err != nil {
		return nil, err
	}
	if err := j.roll(nil); err != nil {
		return nil, err
	}
	s := &Snapshot{journal: j, drives: drives[:j.copies()]}
	s.file = file{Epoch: j.tail.Epoch, Snapshot: true, First: 1, On: idsOf(s.drives)}
	s.copies, err = j.createCopies(s.file, s.drives, func(d *drive.Drive, name string) (*drive.File, error) {
		return d.Create(name, vfs.Cached)
	})
	if err != nil {
		return nil, err
	}
	j.pending = s.file.name()
	return s, nil
}

// Add appends one record to the snapshot.
func (s *Snapshot) Add(payload []byte) error { return s.copies.add(payload) }

// Finish syncs the snapshot, and has check read each copy back. Only then does
// it join the journal, and what is older than the snapshot before it is dropped.
func (s *Snapshot) Finish(check func(read func(visit func(payload []byte) error) error) error) error {
	j := s.journal
	if err := s.copies.sync(); err != nil {
		return err
	}
	s.file.Records, s.file.Bytes = s.copies.next-s.file.First, s.copies.written
	for _, d := range s.drives {
		if err := d.SyncDir(drive.JournalDir); err != nil {
			return err
		}
		err := check(func(visit func([]byte) error) error {
			return j.read(s.file, []*drive.Drive{d}, vfs.Direct, func(_ uint64, payload []byte) error { return visit(payload) })
		})
		if err != nil {
			return fmt.Errorf("read the snapshot back from %s: %w", d.Path, err)
		}
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	s.offered = true
	damaged := j.damaged
	err := j.roll(func(files []file) []file {
		at := len(files)
		for at > 0 && files[at-1].Epoch >= s.file.Epoch {
			at--
		}
		from := max(0, newestSnapshot(files))
		if damaged { // the older generation would be no use
			from = at
		}
		return slices.Insert(files, at, s.file)[from:]
	})
	if err == nil {
		j.damaged = j.short
	}
	return err
}

// Close ends the snapshot, and removes it if it was not finished.
func (s *Snapshot) Close() {
	closeAll(s.copies.files)
	if !s.offered { // a later epoch collects what this cannot
		_ = drive.All(s.drives, func(d *drive.Drive) error { return d.Remove(s.file.name()) })
	}
	s.journal.mu.Lock()
	defer s.journal.mu.Unlock()
	s.journal.pending = ""
}
