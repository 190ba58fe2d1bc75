package job

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/vfs"
)

const (
	markName     = "scrub.json"
	maxMarkBytes = 4 << 10
	markInterval = 10 * time.Second
	maxMarkAge   = 24 * time.Hour // what was verified longer ago says little about today
)

// mark is how far an unfinished job came. It is kept in the data folder, so that
// a read-only store has one too. Losing it only means reading from the start.
type mark struct {
	blobstore.ScrubMark
	Store string    `json:"store"`
	Saved time.Time `json:"saved"`
}

func (r *Runner) markPath() string { return filepath.Join(r.DataDir, markName) }

func (r *Runner) loadMark() blobstore.ScrubMark {
	var m mark
	data, err := vfs.ReadFile(vfs.OS{}, r.markPath(), maxMarkBytes)
	if err != nil || json.Unmarshal(data, &m) != nil || m.Store != r.Drives.Store() || time.Since(m.Saved) > maxMarkAge {
		return blobstore.ScrubMark{}
	}
	return m.ScrubMark
}

// marker returns a function that saves one mark in each markInterval.
func (r *Runner) marker() func(blobstore.ScrubMark) {
	saved := time.Now()
	return func(reached blobstore.ScrubMark) {
		if time.Since(saved) < markInterval {
			return
		}
		saved = time.Now()
		if err := r.saveMark(mark{ScrubMark: reached, Store: r.Drives.Store(), Saved: saved}); err != nil {
			r.Log.Warn("a scrub's progress could not be noted", "error", err)
		}
	}
}

func (r *Runner) saveMark(m mark) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return vfs.WriteFile(vfs.OS{}, r.markPath(), data)
}

func (r *Runner) dropMark() {
	if err := os.Remove(r.markPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.Log.Warn("the next scrub may skip what the last has verified", "error", err)
	}
}
