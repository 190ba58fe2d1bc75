package journal

import (
	"errors"
	"slices"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

const writeBehindBytes = 1 << 20

// replicate brings f back to its full number of copies among drives.
func (j *Journal) replicate(f *file, drives []*drive.Drive) error {
	var holders, others []*drive.Drive
	for _, d := range drives {
		if slices.Contains(f.On, d.ID) && sizeOf(d, f.name()) >= f.Bytes {
			holders = append(holders, d)
		} else {
			others = append(others, d)
		}
	}
	if len(holders) >= j.copies() {
		return nil
	}
	targets := others[:j.copies()-len(holders)]
	err := j.copyTo(*f, targets)
	if errors.Is(err, drive.ErrCorrupt) && f.Epoch != j.tail.Epoch {
		// Refusing to go on would also rule out the snapshot that mends this.
		j.log.Error("part of the journal cannot be read; a snapshot will replace it", "cause", err)
		j.short, j.damaged = true, true
		return nil
	}
	if err != nil { // on a full disk, half a copy would keep deletes out
		_ = drive.All(targets, func(d *drive.Drive) error { return d.Remove(f.name() + vfs.TempSuffix) })
		return err
	}
	f.On = idsOf(append(holders, targets...))
	return nil
}

// copyTo writes a whole, fresh copy of f to each of targets.
func (j *Journal) copyTo(f file, targets []*drive.Drive) error {
	w, err := j.createCopies(f, targets, (*drive.Drive).CreateTemp)
	if err != nil {
		return err
	}
	defer closeAll(w.files)
	if err := j.read(f, j.drives.Drives(), vfs.Cached, func(_ uint64, payload []byte) error { return w.add(payload) }); err != nil {
		return err
	}
	if err := w.sync(); err != nil {
		return err
	}
	return drive.All(targets, func(d *drive.Drive) error { return d.Publish(f.name()) })
}

// copyWriter writes the same frames to a file on several drives.
type copyWriter struct {
	files   []*drive.File
	seed    uint64
	next    uint64 // record number
	written int64
	frames  []byte // not yet written
}

func (j *Journal) createCopies(f file, on []*drive.Drive, create func(*drive.Drive, string) (*drive.File, error)) (*copyWriter, error) {
	w := &copyWriter{files: make([]*drive.File, len(on)), seed: j.seed(f), next: f.First}
	errs := drive.Each(len(on), func(i int) (err error) {
		w.files[i], err = create(on[i], f.name())
		return err
	})
	if err := errors.Join(errs...); err != nil {
		closeAll(w.files)
		return nil, err
	}
	return w, nil
}

func (w *copyWriter) add(payload []byte) error {
	start, size := len(w.frames), frameSize(len(payload))
	w.frames = slices.Grow(w.frames, size)[:start+size]
	encodeFrame(w.frames[start:], w.seed, w.next, payload)
	w.next++
	if len(w.frames) < writeBehindBytes {
		return nil
	}
	return w.flush()
}

func (w *copyWriter) flush() error {
	frames, offset := w.frames, w.written
	w.frames, w.written = w.frames[:0], offset+int64(len(frames))
	return drive.All(w.files, func(f *drive.File) error { return f.WriteAt(frames, offset) })
}

func (w *copyWriter) sync() error {
	if err := w.flush(); err != nil {
		return err
	}
	return drive.All(w.files, (*drive.File).Sync)
}
