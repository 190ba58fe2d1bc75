package blob

import (
	"context"
	"errors"
	"io"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// The most small blobs that move in one stripe and one commit.
const (
	maxMoveBytes = 1 << 20
	maxMoveBlobs = 1024
)

// move is a blob on its way to another segment.
type move struct {
	id    ID
	from  location
	bytes []byte
	to    placement
}

// evacuate moves every blob out of a sealed segment, but for those that cannot
// be read, which it returns. The bytes are synced in their new place first, and
// the blob's record then changes by compare-and-swap, so a blob that is released
// or shared meanwhile comes out right. Readers keep the old files by their pins.
func (s *Store) evacuate(ctx context.Context, id uint64, claim drive.Claim) (unread Fates, err error) {
	r, members, err := s.pinMembers(ctx, id)
	if err != nil {
		return nil, err
	}
	defer s.readers.done(id)

	var batch []*move
	unread, size := Fates{}, 0
	for _, member := range members {
		m, err := s.lift(ctx, r, member, claim)
		switch {
		case errors.Is(err, errUnreadable):
			unread[member] = s.judge(r, m.from)
		case err != nil:
			return unread, err
		case m != nil && m.bytes == nil:
			err = s.settle(ctx, []*move{m})
		case m != nil:
			batch, size = append(batch, m), size+len(m.bytes)
		}
		if size >= maxMoveBytes || len(batch) == maxMoveBlobs {
			batch, size, err = nil, 0, s.repack(ctx, batch)
		}
		if err != nil && !errors.Is(err, errUnreadable) {
			return unread, err
		}
	}
	return unread, s.repack(ctx, batch)
}

// pinMembers returns a segment's blobs, and on success has pinned it for reading.
func (s *Store) pinMembers(ctx context.Context, id uint64) (r *segmentRecord, members []ID, err error) {
	s.readers.add(id)
	if r, err = s.loadSegment(ctx, id); err == nil {
		err = s.meta.Each(ctx, membersPrefix(id), func(member kvstore.Entry) error {
			members = append(members, ID(ids.Last(member.Key)))
			return nil
		})
	}
	if err != nil {
		s.readers.done(id)
	}
	return r, members, err
}

// errUnreadable tells a blob's own damage from a failure to move it.
var errUnreadable = errors.New("the blob cannot be read")

// lift reads a small blob, or copies a large one to a segment of its own. It
// returns nil for a blob that has left the segment.
func (s *Store) lift(ctx context.Context, r *segmentRecord, id ID, claim drive.Claim) (*move, error) {
	blob, err := s.current(ctx, id)
	if err != nil || blob == nil || blob.segment != r.ID {
		return nil, errors.Join(err, ctx.Err())
	}
	m := &move{id: id, from: blob.location}
	whole := placement{record: r, extent: blob.extent}.piece()
	if whole.length <= maxPackedBytes {
		body := s.readPiece(ctx, whole)
		defer body.Close()
		m.bytes = make([]byte, whole.length)
		if _, err := io.ReadFull(body, m.bytes); err != nil {
			return m, errUnreadable
		}
		return m, nil
	}
	if !s.readable(ctx, whole) {
		return m, errUnreadable
	}
	m.to, err = s.stream(ctx, s.sourceOf(ctx, whole), drive.Need{Bytes: whole.length, Claim: claim})
	return m, err
}

// current returns a blob's record, or nil if it is gone. It bypasses the cache,
// which is for blobs that users read.
func (s *Store) current(ctx context.Context, id ID) (*record, error) {
	entry, err := s.meta.Get(ctx, blobKey(id))
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return decodeRecord(entry)
}

func (s *Store) readable(ctx context.Context, p piece) bool {
	body := s.readPiece(ctx, p)
	defer body.Close()
	_, err := body.WriteTo(io.Discard)
	return err == nil
}

func (s *Store) repack(ctx context.Context, batch []*move) error {
	if len(batch) == 0 {
		return nil
	}
	blobs := make([][]byte, len(batch))
	for i, m := range batch {
		blobs[i] = m.bytes
	}
	placed, err := s.survivors.write(ctx, blobs)
	if err != nil {
		return err
	}
	for i, m := range batch {
		m.to = placed[i]
	}
	return s.settle(ctx, batch)
}

// settle points the blobs' records at their new places.
func (s *Store) settle(ctx context.Context, moves []*move) error {
	defer func() {
		for _, m := range moves {
			s.doneWriting(m.to.record.ID)
		}
	}()
	return s.swap(ctx, moves)
}

// swap halves a batch that conflicts, so that a few busy blobs cannot hold up the rest.
func (s *Store) swap(ctx context.Context, moves []*move) error {
	var txn kvstore.Txn
	for _, m := range moves {
		blob, err := s.current(ctx, m.id)
		if err != nil {
			return err
		}
		if blob != nil && blob.location == m.from {
			txn.IfRevision(blobKey(m.id), blob.revision)
			m.from.detach(&txn, m.id)
			m.to.attach(&txn, m.id, blob.refs)
		}
	}
	err := s.meta.Commit(ctx, &txn)
	if !errors.Is(err, kvstore.ErrConflict) {
		return err
	}
	if len(moves) == 1 {
		s.janitor.due.add(moves[0].from.segment) // it stays, for another round
		return nil
	}
	return errors.Join(s.swap(ctx, moves[:len(moves)/2]), s.swap(ctx, moves[len(moves)/2:]))
}
