package blobstore

import (
	"context"
	"crypto/md5"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// Object describes one stored object.
type Object struct {
	Key      string
	Size     int64
	ETag     string // without quotes
	Modified time.Time
	Checksum checksum.Sum
	Parts    int // zero unless it came from a multipart upload
	Owner    string
	Attributes

	Version      string // NullVersion unless versioning was enabled when it was written
	DeleteMarker bool   // only in a listing of versions, or for the Condition of a delete
	envelope            // of which Cipher is public

	sequence uint64 // orders the versions of a key
	md5      [md5.Size]byte
	blob     blob.ID
	upload   uint64 // that made it, so that a repeated completion is recognised
	revision kvstore.Revision
}

const objectKeyStart = len(keyspace.Object) + ids.Bytes

func objectKey(b *Bucket, key string) string { return ids.Key(keyspace.Object, b.ID, key) }

// Stat returns the object under key.
func (s *Store) Stat(ctx context.Context, b *Bucket, key string) (*Object, error) {
	return s.StatVersion(ctx, b, key, "")
}

// find returns the current object under key, or nil.
func (s *Store) find(ctx context.Context, b *Bucket, key string) (*Object, error) {
	if len(key) > MaxKeyBytes {
		return nil, checkKey(key)
	}
	o, err := s.objects.Get(ctx, objectKey(b, key))
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil, nil
	}
	return o, err
}

// formatID spells the id of a version or an upload.
func formatID(id uint64) string { return fmt.Sprintf("%016x", id) }

// parseID returns zero, which nothing has, for text that is not an id.
func parseID(text string) uint64 {
	if id, err := strconv.ParseUint(text, 16, 64); err == nil && formatID(id) == text {
		return id
	}
	return 0
}

func formatETag(sum []byte, parts int) string {
	var room [2*md5.Size + 8]byte
	text := hex.AppendEncode(room[:0], sum)
	if parts > 0 {
		text = strconv.AppendInt(append(text, '-'), int64(parts), 10)
	}
	return string(text)
}

// encode puts first what a listing needs, so that it can stop there.
func (o *Object) encode() []byte {
	w := make(wire.Writer, 0, 128)
	w.Int(o.Size)
	w.Int(o.Modified.UnixMilli())
	w.Bytes(o.md5[:])
	w.Uint(uint64(o.Parts))
	w.Text(o.Owner)
	encodeSum(&w, o.Checksum)
	w.Uint(uint64(o.blob))
	w.Uint(o.upload)
	w.Uint(o.sequence)
	w.Bool(o.Version == NullVersion)
	w.Bool(o.DeleteMarker)
	o.envelope.encode(&w)
	o.Attributes.encode(&w)
	return w
}

func decodeObject(entry kvstore.Entry) (*Object, error) {
	return decodeObjectAs(entry.Key[objectKeyStart:], entry)
}

func decodeObjectAs(key string, entry kvstore.Entry) (*Object, error) {
	in := wire.NewReader(entry.Value)
	o := &Object{Key: key, revision: entry.Revision, Size: in.Int(), Modified: fromMillis(in.Int())}
	copy(o.md5[:], in.Bytes())
	o.Parts, o.Owner, o.Checksum = int(in.AtMost(MaxParts)), in.Text(), decodeSum(&in)
	o.blob, o.upload, o.sequence, o.Version = blob.ID(in.Uint()), in.Uint(), in.Uint(), NullVersion
	if null := in.Bool(); !null {
		o.Version = formatID(o.sequence)
	}
	o.DeleteMarker, o.envelope, o.Attributes = in.Bool(), decodeEnvelope(&in), decodeAttributes(&in)
	if err := in.Finish(); err != nil {
		return nil, fmt.Errorf("%w: object %q: %w", ErrCorrupt, o.Key, err)
	}
	o.ETag = formatETag(o.md5[:], o.Parts)
	return o, nil
}

// decodeSummary reads the start of an object's record. Neighbours mostly share
// an owner, so it reuses the one given.
func decodeSummary(key string, value []byte, usualOwner string) (Summary, error) {
	in := wire.NewReader(value)
	s := Summary{Key: key, Size: in.Int(), Modified: fromMillis(in.Int()), Owner: usualOwner}
	s.ETag = formatETag(in.Bytes(), int(in.AtMost(MaxParts)))
	if owner := in.Bytes(); string(owner) != usualOwner {
		s.Owner = string(owner)
	}
	s.Algorithm, s.Composite = decodeAlgorithm(&in), in.Uint() > 0
	if err := in.Err(); err != nil {
		return s, fmt.Errorf("%w: object %q: %w", ErrCorrupt, key, err)
	}
	return s, nil
}

func encodeSum(w *wire.Writer, sum checksum.Sum) {
	w.Uint(uint64(sum.Algorithm))
	w.Uint(uint64(sum.Parts))
	w.Text(sum.Digest)
}

func decodeSum(in *wire.Reader) checksum.Sum {
	return checksum.Sum{Algorithm: decodeAlgorithm(in), Parts: int(in.AtMost(MaxParts)), Digest: in.Text()}
}

func decodeAlgorithm(in *wire.Reader) checksum.Algorithm {
	return checksum.Algorithm(in.AtMost(uint64(checksum.SHA256)))
}
