package blobstore

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/notify"
)

// MinPartBytes is the least that any part but the last may hold.
const MinPartBytes = 5 << 20

// PartChoice names a part for the finished object.
type PartChoice struct {
	Number   int
	ETag     string       // without quotes
	Checksum checksum.Sum // optional
}

// Assembly is the object that an upload's chosen parts would make.
type Assembly struct {
	Upload *Upload
	Object *Object
	Done   bool // the upload was completed before: Upload is nil, and Object is stored

	parts []blob.Part
}

// Assemble checks a choice of parts. It changes nothing.
func (s *Store) Assemble(ctx context.Context, b *Bucket, key, uploadID string, choices []PartChoice) (*Assembly, error) {
	var set partSet
	u, err := s.Upload(ctx, b, key, uploadID)
	if err == nil {
		set, err = s.loadParts(ctx, u)
	}
	if errors.Is(err, ErrNoUpload) {
		// A client that missed the answer asks again.
		o, findErr := s.find(ctx, b, key)
		if o != nil && o.upload != 0 && o.upload == parseID(uploadID) && o.ETag == etagOf(choices) {
			return &Assembly{Object: o, Done: true}, nil
		}
		err = cmp.Or(findErr, err)
	}
	if err != nil {
		return nil, err
	}
	parts, err := set.choose(choices)
	if err != nil {
		return nil, err
	}
	return s.assemble(u, parts)
}

// etagOf returns the ETag of the object that choices would make.
func etagOf(choices []PartChoice) string {
	h := md5.New()
	for _, choice := range choices {
		sum, _ := hex.DecodeString(choice.ETag) // a malformed one matches nothing
		h.Write(sum)
	}
	return formatETag(h.Sum(nil), len(choices))
}

func (set partSet) choose(choices []PartChoice) ([]Part, error) {
	if len(choices) == 0 {
		return nil, fmt.Errorf("%w: no part was named", ErrInvalidPart)
	}
	for i, choice := range choices[1:] {
		if choice.Number <= choices[i].Number {
			return nil, fmt.Errorf("%w: %d follows %d", ErrPartOrder, choice.Number, choices[i].Number)
		}
	}
	parts := make([]Part, len(choices))
	for i, choice := range choices {
		part, ok := set.find(choice.Number)
		switch {
		case !ok:
			return nil, fmt.Errorf("%w: part %d was not uploaded", ErrInvalidPart, choice.Number)
		case part.ETag != choice.ETag:
			return nil, fmt.Errorf("%w: part %d has another ETag", ErrInvalidPart, choice.Number)
		case choice.Checksum.Algorithm != checksum.None && choice.Checksum != part.Checksum:
			return nil, fmt.Errorf("%w: part %d has another checksum", ErrInvalidPart, choice.Number)
		}
		parts[i] = part
	}
	for _, part := range parts[:len(parts)-1] {
		if part.Size < MinPartBytes {
			return nil, fmt.Errorf("%w: part %d has %d bytes, and all but the last need %d", ErrPartTooSmall, part.Number, part.Size, MinPartBytes)
		}
	}
	return parts, nil
}

func (set partSet) find(number int) (Part, bool) {
	i, ok := slices.BinarySearchFunc(set.parts, number, func(p Part, number int) int { return cmp.Compare(p.Number, number) })
	if !ok {
		return Part{}, false
	}
	return set.parts[i], true
}

func (s *Store) assemble(u *Upload, parts []Part) (*Assembly, error) {
	o := &Object{Key: u.Key, Modified: s.now(), Parts: len(parts), Owner: u.Owner, Attributes: u.Attributes, envelope: u.envelope, upload: u.id}
	a := &Assembly{Upload: u, Object: o, parts: make([]blob.Part, len(parts))}
	etag := md5.New()
	sums, sizes := make([]checksum.Sum, len(parts)), make([]int64, len(parts))
	for i, part := range parts {
		a.parts[i] = blob.Part{Blob: part.blob, Size: o.storedSize(part.Size), Number: part.Number}
		if u.Algorithm != checksum.None {
			if part.Checksum.Algorithm != u.Algorithm {
				return nil, fmt.Errorf("%w: part %d has no %s checksum", ErrInvalidPart, part.Number, u.Algorithm)
			}
			a.parts[i].Digest = part.Checksum.Digest
		}
		etag.Write(part.md5[:])
		sums[i], sizes[i] = part.Checksum, part.Size
		o.Size += part.Size
	}
	o.ETag = formatETag(etag.Sum(o.md5[:0]), o.Parts)
	switch {
	case u.FullObject:
		o.Checksum = checksum.Join(u.Algorithm, sums, sizes)
	case u.Algorithm != checksum.None:
		o.Checksum = checksum.Composite(u.Algorithm, sums)
	}
	return a, nil
}

// OpenAssembly returns a reader of the bytes that a would have. If they are under
// a customer's key that a.Upload was not unlocked with, reading fails with ErrKeyRequired.
func (s *Store) OpenAssembly(ctx context.Context, a *Assembly) (*Reader, error) {
	r, err := s.openAssembly(ctx, a)
	switch {
	case errors.Is(err, ErrKeyRequired):
		return &Reader{Object: a.Object, bytes: sealedBytes{a.Object.Size}}, nil
	case errors.Is(err, ErrReplaced):
		return nil, fmt.Errorf("%w: a part was replaced or freed meanwhile", ErrInvalidPart)
	}
	return r, err
}

func (s *Store) openAssembly(ctx context.Context, a *Assembly) (*Reader, error) {
	o := a.Object
	if a.Done {
		return s.open(ctx, o, ReadOptions{})
	}
	key, err := s.unwrap(o.envelope, a.Upload.Encryption.Key)
	if err != nil {
		return nil, err
	}
	if key.cipher != Unencrypted {
		return s.decrypt(ctx, o, key, a.parts, Range{Length: o.Size})
	}
	bytes, err := s.blobs.OpenParts(ctx, a.parts, 0, o.Size)
	if err != nil {
		return nil, err
	}
	return &Reader{Object: o, bytes: bytes}, nil
}

// Complete stores a under key and ends its upload, in one commit. No bytes move.
func (s *Store) Complete(ctx context.Context, b *Bucket, key string, a *Assembly, opts PutOptions) (*Object, error) {
	if a.Done {
		return a.Object, nil
	}
	o, err := s.complete(ctx, b, key, a, opts)
	if err != nil {
		// A client's retry may overlap its first try, and lose to it.
		if won, _ := s.find(ctx, b, key); won != nil && won.upload == a.Object.upload && won.ETag == a.Object.ETag {
			return won, nil
		}
	}
	return o, err
}

func (s *Store) complete(ctx context.Context, b *Bucket, key string, a *Assembly, opts PutOptions) (*Object, error) {
	if err := s.precheck(ctx, b, key, opts); err != nil {
		return nil, err
	}
	o := *a.Object
	opts.kind = notify.Complete
	return s.link(ctx, b, key, &o, opts, func(h *history, _ *Object) error {
		set, err := s.loadParts(ctx, a.Upload)
		if err != nil {
			return err
		}
		kept := make(map[int]bool, len(a.parts))
		for _, chosen := range a.parts {
			if part, ok := set.find(chosen.Number); !ok || part.blob != chosen.Blob {
				return fmt.Errorf("%w: part %d was replaced meanwhile", ErrInvalidPart, chosen.Number)
			}
			kept[chosen.Number] = true
		}
		if o.blob, err = s.blobs.Join(ctx, h.txn, a.parts); err != nil {
			return err
		}
		h.change.Bytes -= set.size()
		return s.dissolve(ctx, h.txn, b, a.Upload, set, kept)
	})
}
