package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

const readAheadBytes = 1 << 20

// replica is one drive's copy of a file. All copies share their offsets.
type replica struct {
	file   *drive.File
	size   int64
	seed   uint64
	err    error // the last read that failed
	window []byte
	start  int64 // of window
}

// openReplicas opens f on each of drives that has it.
func (j *Journal) openReplicas(f file, drives []*drive.Drive, mode vfs.Mode) (replicas []*replica, err error) {
	for _, d := range drives {
		r, openErr := openReplica(d, f.name(), mode, j.seed(f))
		if openErr == nil {
			replicas = append(replicas, r)
		} else if !errors.Is(openErr, fs.ErrNotExist) {
			err = errors.Join(err, openErr)
		}
	}
	return replicas, err
}

func openReplica(d *drive.Drive, name string, mode vfs.Mode, seed uint64) (*replica, error) {
	f, err := d.Open(name, mode)
	if err != nil {
		return nil, err
	}
	size, err := f.Size()
	if err != nil {
		f.Close()
		return nil, err
	}
	return &replica{file: f, size: size / sectorBytes * sectorBytes, seed: seed}, nil
}

func closeReplicas(replicas []*replica) {
	for _, r := range replicas {
		r.file.Close()
	}
}

// bytesAt returns n bytes, valid until the next call, or nil if they cannot be read.
func (r *replica) bytesAt(offset int64, n int) []byte {
	if offset+int64(n) > r.size {
		return nil
	}
	if offset < r.start || offset+int64(n) > r.start+int64(len(r.window)) {
		// Reading ahead may meet a bad sector that these bytes do not need.
		ahead := int(min(max(int64(n), readAheadBytes), r.size-offset))
		if r.fill(offset, ahead) != nil {
			if err := r.fill(offset, n); err != nil {
				r.err = err
				return nil
			}
		}
	}
	return r.window[offset-r.start:][:n]
}

func (r *replica) fill(offset int64, n int) error {
	r.start, r.window = offset, slices.Grow(r.window[:0], n)[:n]
	err := r.file.ReadAt(r.window, offset)
	if err != nil {
		r.window = r.window[:0]
	}
	return err
}

// recordAt returns the record at offset if it is whole and numbered from low to high.
func (r *replica) recordAt(offset int64, low, high uint64) ([]byte, bool) {
	number, length, ok := peekFrame(r.bytesAt(offset, sectorBytes))
	if !ok || number < low || number > high {
		return nil, false
	}
	return decodeFrame(r.bytesAt(offset, frameSize(length)), r.seed)
}

// firstRecord takes a record from whichever replica has it whole.
func firstRecord(replicas []*replica, offset int64, number uint64) ([]byte, bool) {
	for _, r := range replicas {
		if payload, ok := r.recordAt(offset, number, number); ok {
			return payload, true
		}
	}
	return nil, false
}

// visitor is given each record of a file. The payload is borrowed.
type visitor func(number uint64, payload []byte) error

// read visits the records of f, piecing them together from its copies on drives.
func (j *Journal) read(f file, drives []*drive.Drive, mode vfs.Mode, visit visitor) error {
	replicas, cause := j.openReplicas(f, drives, mode)
	defer closeReplicas(replicas)
	var offset int64
	for number := f.First; number < f.next(); number++ {
		payload, ok := firstRecord(replicas, offset, number)
		if !ok {
			for _, r := range replicas {
				cause = errors.Join(cause, r.err)
			}
			return errors.Join(fmt.Errorf("%w: no drive has record %d of %s", drive.ErrCorrupt, number, f.name()), cause)
		}
		if err := visit(number, payload); err != nil {
			return err
		}
		offset += int64(frameSize(len(payload)))
	}
	return nil
}
