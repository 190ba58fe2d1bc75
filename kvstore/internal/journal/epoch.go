package journal

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

// roll ends the epoch and begins the next, with the files that edit leaves. A
// drive that fails on the way goes offline, and the rest try again without it.
func (j *Journal) roll(edit func([]file) []file) error {
	j.closeMirrors()
	var err error
	for range len(j.drives.Drives()) + 1 {
		changes := j.drives.Changes()
		if err = j.beginEpoch(edit); err == nil {
			j.changes = changes
			return nil
		}
		if j.drives.Changes() == changes && (!errors.Is(err, drive.ErrNoSpace) || !j.drives.DropBallast()) {
			break
		}
	}
	return fmt.Errorf("begin a journal epoch: %w", err)
}

// beginEpoch takes the three steps of the package comment.
func (j *Journal) beginEpoch(edit func([]file) []file) error {
	// A full drive is left out: parity+1 are enough for a later start to meet one.
	drives, err := j.drives.WithRoom(0, drive.ForFreeing)
	if err != nil {
		return err
	}
	// A drive that has just returned may have seen a higher number than we have.
	online := slices.DeleteFunc(slices.Clone(j.drives.Drives()), func(d *drive.Drive) bool { return !d.Online() })
	listings := j.listFiles(online)
	j.highest++
	next := manifest{Files: slices.Clone(j.files), Tail: file{Epoch: j.highest, First: j.tail.next()}}
	mirrors, err := j.createLog(&next.Tail, drives)
	if err != nil {
		return err
	}
	if j.tail.Records > 0 {
		next.Files = append(next.Files, j.tail)
	}
	if edit != nil {
		next.Files = edit(next.Files)
	}
	j.short = false
	for i := 0; i < len(next.Files) && err == nil; i++ {
		err = j.replicate(&next.Files[i], drives)
	}
	if err == nil {
		err = drive.All(drives, func(d *drive.Drive) error { return d.WriteRecord(manifestName, next) })
	}
	if err != nil {
		closeAll(mirrors)
		return err
	}
	j.files, j.tail, j.mirrors = next.Files, next.Tail, mirrors
	j.limit = min(max(bytesOf(j.files)/logsPerJournal, minLogBytes), maxLogBytes)
	drive.Each(len(online), func(i int) error { return j.collect(online[i], listings[i]) }) // leftovers are harmless
	return nil
}

// listFiles returns each drive's logs and snapshots, and notes the highest epoch.
func (j *Journal) listFiles(drives []*drive.Drive) [][]string {
	listings := make([][]string, len(drives))
	for i, d := range drives {
		names, _ := d.List(drive.JournalDir) // creating the log will judge the drive
		for _, name := range names {
			if epoch, ok := epochOf(name); ok {
				j.highest = max(j.highest, epoch)
				listings[i] = append(listings[i], drive.JournalDir+"/"+name)
			}
		}
	}
	return listings
}

// createLog creates log on every drive, and keeps it open on the mirrors.
func (j *Journal) createLog(log *file, drives []*drive.Drive) ([]*drive.File, error) {
	files := make([]*drive.File, len(drives))
	errs := drive.Each(len(drives), func(i int) (err error) {
		if files[i], err = drives[i].Create(log.name(), vfs.Cached); err != nil {
			return err
		}
		return drives[i].SyncDir(drive.JournalDir)
	})
	if err := errors.Join(errs...); err != nil {
		closeAll(files)
		return nil, err
	}
	mirrors := files[:j.copies()]
	closeAll(files[len(mirrors):])
	log.On = idsOf(drives[:len(mirrors)])
	return mirrors, nil
}

func (j *Journal) copies() int { return j.drives.Parity() + 1 }

// collect removes those of names that the manifest does not place on d.
func (j *Journal) collect(d *drive.Drive, names []string) error {
	keep := map[string]bool{j.pending: true}
	for _, f := range j.files {
		// While a file is damaged, any copy of it may hold the missing record.
		keep[f.name()] = j.short || slices.Contains(f.On, d.ID)
	}
	for _, name := range names {
		if !keep[name] {
			if err := d.Remove(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func bytesOf(files []file) (total int64) {
	for _, f := range files {
		total += f.Bytes
	}
	return total
}

func idsOf(drives []*drive.Drive) []drive.ID {
	ids := make([]drive.ID, len(drives))
	for i, d := range drives {
		ids[i] = d.ID
	}
	return ids
}
