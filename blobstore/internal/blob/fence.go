package blob

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/peer"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/kvstore"
)

const fenceService = "blobs/fence"

var errOvertaken = fmt.Errorf("%w: another leader has been to the drive since, or its node has restarted", kvstore.ErrLeaseLost)

// fence keeps a deposed leader from this node's shard files.
//
// A lease fences commits and not files, and checking it is not enough: a leader
// can pause after the check, and wake to delete a file where its successor has
// since put a shard. So each change takes three steps:
//
//  1. The leader leaves a ticket with the drive's node, in place of the last.
//  2. It commits under its lease. So any successor's tickets come later.
//  3. That node makes the change, if the ticket is still the drive's.
//
// No leader puts a shard on a drive without a change there, so a late change
// either comes before that or is refused.
//
// The rest needs no fence. A file is created only where there is none, and written
// only by its creator. Condemning a segment and retiring a drive are never undone.
type fence struct {
	mu      sync.Mutex // held through a change
	tickets map[drive.ID]string
}

// permit allows one change to a segment's files on a drive. With no Change, it is being left.
type permit struct {
	Drive   drive.ID       `json:"drive"`
	Ticket  string         `json:"ticket"`
	Segment uint64         `json:"segment"`
	Change  segment.Change `json:"change,omitempty"`
}

// alter changes r's files on d, if this node still leads and r is still the
// segment's record. The caller holds s.repairing.
func (s *Store) alter(ctx context.Context, r *segmentRecord, d *drive.Drive, c segment.Change) error {
	apply, err := s.prepare(ctx, r, d)
	if err != nil {
		return err
	}
	return apply(c)
}

// prepare takes the first two steps, which also settle any commit in doubt, and returns the third.
func (s *Store) prepare(ctx context.Context, r *segmentRecord, d *drive.Drive) (apply func(segment.Change) error, err error) {
	if s.cluster == nil {
		return func(c segment.Change) error { return s.shards.Apply(c, r.ID, d) }, nil
	}
	ctx = context.WithoutCancel(ctx) // work that is cut short still clears up
	p := permit{Drive: d.ID, Ticket: rand.Text(), Segment: r.ID}
	if err := s.present(ctx, d, p); err != nil {
		return nil, err
	}
	var txn kvstore.Txn
	txn.Frees()
	txn.IfRevision(segmentKey(r.ID), r.revision)
	if err := s.meta.Commit(ctx, &txn); err != nil {
		return nil, err
	}
	return func(c segment.Change) error {
		defer s.shards.Forget(r.ID)
		p.Change = c
		return s.present(ctx, d, p)
	}, nil
}

func (s *Store) present(ctx context.Context, d *drive.Drive, p permit) error {
	request, err := json.Marshal(p)
	if err != nil {
		return err
	}
	ticket, err := s.cluster.Call(ctx, d.Node, fenceService, request)
	switch {
	case errors.Is(err, peer.ErrUnreachable), errors.Is(err, peer.ErrLost):
		return fmt.Errorf("drive %s: %w: %w", d, vfs.ErrUnreachable, err)
	case err == nil && string(ticket) != p.Ticket:
		return errOvertaken
	}
	return err
}

// answerPermit replies with the drive's ticket.
func (s *Store) answerPermit(_ context.Context, request []byte) ([]byte, error) {
	var p permit
	if err := json.Unmarshal(request, &p); err != nil {
		return nil, err
	}
	d := s.drives.Drive(p.Drive)
	if d == nil || d.Remote() {
		return nil, fmt.Errorf("drive %s is not on this node", p.Drive)
	}
	f := &s.team.fence
	f.mu.Lock()
	defer f.mu.Unlock()
	err := d.Fault()
	switch {
	case err != nil:
	case p.Change == 0:
		f.tickets[d.ID] = p.Ticket
	case f.tickets[d.ID] == p.Ticket:
		err = s.shards.Apply(p.Change, p.Segment, d)
	}
	return []byte(f.tickets[d.ID]), err
}
