package blobstore

import (
	"context"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/internal/drive"
)

// Health is how safe the store is just now.
type Health struct {
	Drives []DriveHealth

	// CanLose is how many more drives can go with nothing lost. It is below
	// zero if some data cannot be read already.
	CanLose int

	Degraded  int   // segments that lack a shard
	Unspread  int   // segments that would not yet survive the loss of one of a cluster's nodes
	ReadOnly  error // why no write is taken, or nil
	Full      error // why no new data is taken, or nil
	HeldUp    error // why data stays on a drive that is leaving, or nil
	LastScrub ScrubSummary
}

// DriveHealth describes one drive.
type DriveHealth struct {
	ID       string
	Path     string
	Node     string // that has it; empty on a single machine
	Fault    error  // why it is offline, or nil
	Retiring bool

	ShardBytes  int64 // of objects' data and parity
	Free, Total int64 // of its volume, as last seen
}

// ScrubSummary is how the last complete scrub ended. It is zero before the first.
type ScrubSummary struct {
	Finished time.Time `json:"finished,omitzero"`
	Lost     int       `json:"lost"` // objects

	Unavailable int `json:"unavailable,omitempty"` // objects that needed drives which were offline
}

// Health reports on the drives and on the data's redundancy. It reads records
// only, so damage that nothing has met yet needs a Scrub to show.
func (s *Store) Health(ctx context.Context) (Health, error) {
	census, err := s.blobs.Census(ctx)
	if err != nil {
		return Health{}, err
	}
	state, err := s.loadScrubState(ctx)
	if err != nil {
		return Health{}, err
	}
	h := Health{CanLose: s.drives.Parity(), Degraded: census.Degraded, Unspread: census.Unspread, HeldUp: s.blobs.HeldUp(ctx), LastScrub: state.Last}
	for _, d := range s.drives.Drives() {
		space, fault := d.Space(), d.Fault()
		h.Drives = append(h.Drives, DriveHealth{
			ID: d.ID.String(), Path: d.Path, Node: d.Node, Fault: fault, Retiring: d.Retiring(),
			ShardBytes: census.OnDrive[d.ID], Free: space.Free, Total: space.Total,
		})
		if fault != nil && d.Node == "" {
			h.CanLose-- // a single machine's start needs all but parity, whatever they hold
		}
	}
	h.CanLose = min(h.CanLose, census.Spare)
	if _, h.ReadOnly = s.drives.Writable(); h.ReadOnly == nil {
		_, h.Full = s.drives.WithRoom(0, drive.ForData)
	}
	return h, nil
}

// ReplaceDrive puts the empty folder at path in place of an offline drive. That
// drive is given up for good, so it is refused while any data needs it back.
func (s *Store) ReplaceDrive(ctx context.Context, path string) error {
	s.drives.Probe()
	census, err := s.blobs.Census(ctx)
	if err != nil {
		return err
	}
	if census.Needed != nil {
		return fmt.Errorf("%w: some data cannot be read without %s; bring that drive back, or delete the objects that a scrub lists",
			drive.ErrRefused, census.Needed)
	}
	return s.drives.Replace(path)
}
