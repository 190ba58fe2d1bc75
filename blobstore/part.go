package blobstore

import (
	"cmp"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// MaxParts is the highest part number.
const MaxParts = 10_000

// Part is one uploaded part.
type Part struct {
	Number   int
	Size     int64
	ETag     string // without quotes
	Modified time.Time
	Checksum checksum.Sum

	md5  [md5.Size]byte
	blob blob.ID
}

// partsKey is the prefix of an upload's parts. It is also a counter that each
// new part moves, so one condition shows that none has slipped in.
func partsKey(u *Upload) string { return ids.Key(keyspace.Part, u.id, "") }

func partKey(u *Upload, number int) string { return ids.Key(partsKey(u), uint64(number), "") }

// PutPart stores a part, in place of any with the same number.
func (s *Store) PutPart(ctx context.Context, b *Bucket, u *Upload, number int, content Content) (Part, error) {
	if number < 1 || number > MaxParts {
		return Part{}, fmt.Errorf("%w: it must be from 1 to %d", ErrPartNumber, MaxParts)
	}
	key, err := s.unwrap(u.envelope, u.Encryption.Key)
	if err != nil {
		return Part{}, err
	}
	if err := s.precheckPartRoom(ctx, b, partKey(u, number), content.Size); err != nil {
		return Part{}, err
	}
	pending, err := s.write(ctx, content, key, number)
	if err != nil {
		return Part{}, fmt.Errorf("put part %d of %q: %w", number, u.Key, err)
	}
	defer pending.Close()
	part := Part{
		Number: number, Size: pending.size, ETag: formatETag(pending.md5[:], 0), Modified: s.now(),
		Checksum: pending.sum, md5: pending.md5, blob: pending.ID,
	}
	record := partKey(u, number)
	return part, s.update(ctx, record, func(txn *kvstore.Txn) error {
		if _, revision, err := s.counter(ctx, partsKey(u)); err != nil || revision == 0 {
			return cmp.Or(err, ErrNoUpload)
		}
		freed, err := s.releasePart(ctx, txn, record)
		if err != nil {
			return err
		}
		b, err := s.refresh(ctx, b)
		if err != nil {
			return err
		}
		if err := s.adjust(ctx, txn, b, Stored{Bytes: part.Size - freed}); err != nil {
			return err
		}
		txn.IfRevision(bucketKey(b.Name), b.revision)
		txn.IfExists(partsKey(u))
		txn.Add(partsKey(u), 1)
		txn.Put(record, part.encode())
		pending.Link(txn)
		return pending.Check(ctx)
	})
}

// releasePart frees the part at record, if there is one, and returns its size.
func (s *Store) releasePart(ctx context.Context, txn *kvstore.Txn, record string) (int64, error) {
	entry, err := s.meta.Get(ctx, record)
	txn.IfRevision(record, entry.Revision)
	if errors.Is(err, kvstore.ErrNotFound) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	old, err := decodePart(entry)
	if err != nil {
		return 0, err
	}
	return old.Size, s.blobs.Release(ctx, txn, old.blob)
}

// ListParts returns up to limit parts whose numbers are above after.
func (s *Store) ListParts(ctx context.Context, _ *Bucket, u *Upload, after, limit int) (parts []Part, truncated bool, err error) {
	c, err := s.meta.Scan(ctx, partsKey(u))
	if err != nil {
		return nil, false, err
	}
	defer c.Close()
	for c.Seek(partKey(u, min(max(after, 0), MaxParts)+1)); c.Valid() && len(parts) < min(limit, MaxPageSize); c.Next() {
		part, err := decodePart(c.Entry())
		if err != nil {
			return nil, false, err
		}
		parts = append(parts, part)
	}
	return parts, c.Valid() && limit > 0, c.Err()
}

// partSet is all of an upload's parts at one moment, by number.
type partSet struct {
	parts    []Part
	revision kvstore.Revision // of the upload's counter
}

func (s *Store) loadParts(ctx context.Context, u *Upload) (set partSet, err error) {
	counter := partsKey(u)
	err = s.meta.Each(ctx, counter, func(entry kvstore.Entry) error {
		if entry.Key == counter {
			set.revision = entry.Revision
			return nil
		}
		part, err := decodePart(entry)
		set.parts = append(set.parts, part)
		return err
	})
	if err != nil || set.revision == 0 {
		return set, cmp.Or(err, ErrNoUpload)
	}
	return set, nil
}

func (set partSet) size() (bytes int64) {
	for _, part := range set.parts {
		bytes += part.Size
	}
	return bytes
}

// dissolve adds the end of an upload to txn. It frees all parts but those kept,
// and leaves the bucket's totals to the caller.
func (s *Store) dissolve(ctx context.Context, txn *kvstore.Txn, b *Bucket, u *Upload, set partSet, kept map[int]bool) error {
	txn.IfRevision(partsKey(u), set.revision)
	txn.Delete(partsKey(u))
	txn.Delete(uploadKey(b, u.Key, u.id))
	var freed []blob.Part
	for _, part := range set.parts {
		txn.Delete(partKey(u, part.Number))
		if !kept[part.Number] {
			freed = append(freed, blob.Part{Blob: part.blob, Size: part.Size})
		}
	}
	return s.blobs.ReleaseParts(ctx, txn, freed)
}

func (p Part) encode() []byte {
	var w wire.Writer
	w.Int(p.Size)
	w.Int(p.Modified.UnixMilli())
	w.Bytes(p.md5[:])
	encodeSum(&w, p.Checksum)
	w.Uint(uint64(p.blob))
	return w
}

func decodePart(entry kvstore.Entry) (Part, error) {
	in := wire.NewReader(entry.Value)
	p := Part{Number: int(ids.Last(entry.Key)), Size: in.Int(), Modified: fromMillis(in.Int())}
	copy(p.md5[:], in.Bytes())
	p.ETag, p.Checksum, p.blob = formatETag(p.md5[:], 0), decodeSum(&in), blob.ID(in.Uint())
	if err := in.Finish(); err != nil {
		return p, fmt.Errorf("%w: part %d: %w", ErrCorrupt, p.Number, err)
	}
	return p, nil
}
