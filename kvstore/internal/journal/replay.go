package journal

import (
	"errors"
	"slices"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

// State is what Replay rebuilds. Payloads are borrowed.
type State interface {
	// Reset empties the state. It comes first, and again if a snapshot proves
	// unreadable and an older one is tried.
	Reset() error
	// Load takes one record of a snapshot.
	Load(payload []byte) error
	// Apply takes one record of a log.
	Apply(number uint64, payload []byte) error
}

// StateBytes returns an upper bound on the size of the state.
func (j *Journal) StateBytes() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return bytesOf(j.files[max(0, newestSnapshot(j.files)):]) + j.tail.Bytes
}

// Replay feeds state the newest readable snapshot and every later record.
func (j *Journal) Replay(state State) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	files := append(slices.Clone(j.files), j.tail)
	var failed error
	for start, f := range slices.Backward(files) {
		if !f.Snapshot && (start > 0 || f.First != 1) {
			continue
		}
		err := j.replay(files[start:], state)
		if !errors.Is(err, drive.ErrCorrupt) {
			return err
		}
		j.log.Error("part of the journal cannot be read", "cause", err)
		j.damaged, failed = true, errors.Join(failed, err)
	}
	return failed
}

func (j *Journal) replay(files []file, state State) error {
	if err := state.Reset(); err != nil {
		return err
	}
	for i, f := range files {
		visit := state.Apply
		if f.Snapshot {
			if i > 0 {
				continue
			}
			visit = func(_ uint64, payload []byte) error { return state.Load(payload) }
		}
		if err := j.read(f, j.drives.Drives(), vfs.Cached, visit); err != nil {
			return err
		}
	}
	return nil
}
