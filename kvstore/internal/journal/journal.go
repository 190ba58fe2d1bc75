// Package journal keeps the durable copy of all metadata: numbered records, and
// snapshots that replace old ones, each mirrored on parity+1 drives.
//
// Time is cut into epochs. An epoch has one log, on one set of mirrors, and a
// record is acknowledged once every mirror has synced it. So any parity drives
// can go and one copy remains. Anything else (a start, a failed write, a drive
// leaving, a full log) ends the epoch, in this order:
//
//  1. Take a number above any seen, and create its log on every usable drive.
//     A later start meets one of those drives, so no number is used twice.
//  2. Copy every file that is short of mirrors, so that what was recovered from
//     a single drive is safe before anything is built on it.
//  3. Write the manifest to every usable drive. It says where the old log ends.
//
// Recovery believes the newest manifest. A drive that returns may hold a longer
// copy of an old log, whose last record was never acknowledged and whose number
// has been given out again; the manifest cuts that tail off.
package journal

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/drive"
)

// A log is full at a share of the whole journal, within bounds. A short log is
// little to copy after a crash, and long ones keep the manifest short.
const (
	minLogBytes    = 2 << 20
	maxLogBytes    = 64 << 20
	logsPerJournal = 64
)

// ErrUnknown means that a record may or may not have been made durable.
var ErrUnknown = errors.New("the outcome of the commit is unknown")

// Journal is safe for concurrent use.
type Journal struct {
	drives  *drive.Set
	log     *slog.Logger
	buffers buffer.Pool

	mu      sync.Mutex
	files   []file        // closed logs and snapshots, oldest first
	tail    file          // the current epoch's log
	mirrors []*drive.File // of tail; nil when it must not be appended to
	highest uint64        // epoch number seen on any drive
	changes uint64        // the drives' count of changes when the epoch began
	pending string        // the snapshot being written
	limit   int64         // of tail's bytes
	short   bool          // a file lacks copies, as it could not be read whole
	damaged bool          // that has happened since the last snapshot
}

// Position identifies one state of one store.
type Position struct {
	Store string `json:"store"`
	Epoch uint64 `json:"epoch"`
	Last  uint64 `json:"last"` // the number of the newest record; the first is 1
}

// Position returns where the journal stands.
func (j *Journal) Position() Position {
	j.mu.Lock()
	defer j.mu.Unlock()
	return Position{Store: j.drives.Store(), Epoch: j.tail.Epoch, Last: j.tail.next() - 1}
}

// Bytes returns the size of one copy of the journal, snapshots included.
func (j *Journal) Bytes() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return bytesOf(j.files) + j.tail.Bytes
}

// Append makes payload durable as the next record. If a mirror fails, it ends
// the epoch short of the record and tries again in a new one.
func (j *Journal) Append(payload []byte) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	frame := j.buffers.Get(frameSize(len(payload)))
	var doubt error // a failed attempt that no manifest has cut off yet
	for attempt := range len(j.drives.Drives()) + 2 {
		if err := j.ready(); err != nil {
			if doubt != nil {
				return fmt.Errorf("%w: %w", ErrUnknown, errors.Join(doubt, err))
			}
			return err
		}
		if errors.Is(doubt, drive.ErrNoSpace) && attempt > 1 { // the roomiest drives have been tried
			return doubt
		}
		encodeFrame(frame.B, j.seed(j.tail), j.tail.next(), payload)
		offset := j.tail.Bytes
		doubt = drive.All(j.mirrors, func(f *drive.File) error { return f.WriteSynced(frame.B, offset) })
		if doubt == nil {
			j.tail.Records++
			j.tail.Bytes += int64(len(frame.B))
			frame.Release()
			return nil
		}
		j.closeMirrors()
		frame = j.buffers.Get(len(frame.B)) // a hung write may still hold the other
	}
	return fmt.Errorf("%w: %w", ErrUnknown, doubt)
}

// Ready makes sure that the journal is fully mirrored and takes records.
func (j *Journal) Ready() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.short { // it may have been a passing error
		return j.roll(nil)
	}
	return j.ready()
}

// Mirror is Ready, and also fails if any file lacks copies.
func (j *Journal) Mirror() error {
	err := j.Ready()
	j.mu.Lock()
	defer j.mu.Unlock()
	if err == nil && j.short {
		err = fmt.Errorf("%w: part of the journal cannot be copied", drive.ErrCorrupt)
	}
	return err
}

// Damaged reports whether a snapshot is needed to replace an unreadable file.
func (j *Journal) Damaged() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.damaged
}

func (j *Journal) ready() error {
	if j.mirrors != nil && j.changes == j.drives.Changes() && j.tail.Bytes < j.limit {
		return nil
	}
	return j.roll(nil)
}

// Close ends the epoch if it can, which spares the next start any copying.
func (j *Journal) Close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.mirrors != nil && j.tail.Records > 0 {
		if err := j.roll(nil); err != nil {
			j.log.Warn("could not close the journal's log; the next start will recover it", "cause", err)
		}
	}
	j.closeMirrors()
}

func (j *Journal) closeMirrors() {
	closeAll(j.mirrors)
	j.mirrors = nil
}

func closeAll(files []*drive.File) {
	for _, f := range files {
		f.Close()
	}
}
