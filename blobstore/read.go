package blobstore

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/blobstore/internal/crypt"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/secret"
)

// Range is a run of an object's bytes.
type Range struct{ Offset, Length int64 }

// ReadOptions says what to read of an object.
type ReadOptions struct {
	Version     string // "" for the current one
	CustomerKey []byte

	// Choose picks the range, or refuses the object; nil reads all of it. It is
	// called again if the object changes meanwhile.
	Choose func(*Object) (Range, error)
}

// Reader reads an object as it was when opened, through any overwrite or
// delete. It gives the right bytes or an error. It is for one goroutine at a time.
type Reader struct {
	Object *Object
	bytes  interface {
		crypt.Source
		io.WriterTo
		Prime() error
	}
}

// Open is OpenVersion of the current version.
func (s *Store) Open(ctx context.Context, b *Bucket, key string, choose func(*Object) (Range, error)) (*Reader, error) {
	return s.OpenVersion(ctx, b, key, ReadOptions{Choose: choose})
}

// OpenVersion returns a reader of an object. It reads no drive yet.
func (s *Store) OpenVersion(ctx context.Context, b *Bucket, key string, opts ReadOptions) (*Reader, error) {
	var previous *Object
	for {
		o, err := s.StatVersion(ctx, b, key, opts.Version)
		if err != nil {
			return nil, err
		}
		if previous != nil && previous.revision == o.revision {
			return nil, fmt.Errorf("%w: object %q names a blob that has no record", ErrCorrupt, key)
		}
		r, err := s.open(ctx, o, opts)
		if !errors.Is(err, ErrReplaced) {
			return r, err
		}
		previous = o
	}
}

func (s *Store) open(ctx context.Context, o *Object, opts ReadOptions) (_ *Reader, err error) {
	r := Range{Length: o.Size}
	if opts.Choose != nil {
		if r, err = opts.Choose(o); err != nil {
			return nil, err
		}
		if r.Offset < 0 || r.Length < 0 || r.Length > o.Size-r.Offset {
			return nil, ErrRange
		}
	}
	key, err := s.unwrap(o.envelope, opts.CustomerKey)
	if err != nil {
		return nil, err
	}
	if key.cipher == Unencrypted {
		bytes, err := s.blobs.Open(ctx, o.blob, r.Offset, r.Length)
		if err != nil {
			return nil, err
		}
		return &Reader{Object: o, bytes: bytes}, nil
	}
	parts, err := s.storedParts(ctx, o)
	if err != nil {
		return nil, err
	}
	return s.decrypt(ctx, o, key, parts, r)
}

func (s *Store) decrypt(ctx context.Context, o *Object, key dataKey, parts []blob.Part, r Range) (*Reader, error) {
	aead, err := secret.NewCipher(key.secret)
	if err != nil {
		return nil, err
	}
	layout := make(crypt.Layout, 0, len(parts))
	for _, part := range parts {
		layout = layout.Append(part.Number, part.Size)
	}
	offset, length := layout.Cover(r.Offset, r.Length)
	sealed, err := s.blobs.OpenParts(ctx, parts, offset, length)
	if err != nil {
		return nil, err
	}
	return &Reader{Object: o, bytes: crypt.NewReader(aead, layout, sealed, r.Offset, r.Length)}, nil
}

// storedParts returns o's blobs. An object that came whole is one part, numbered zero.
func (s *Store) storedParts(ctx context.Context, o *Object) ([]blob.Part, error) {
	if o.Parts == 0 {
		return []blob.Part{{Blob: o.blob, Size: o.storedSize(o.Size)}}, nil
	}
	return s.blobs.Parts(ctx, o.blob)
}

// ObjectPart is where one part of a multipart object lies.
type ObjectPart struct {
	Number int
	Range
	Checksum checksum.Sum
}

// PartsOf returns the parts of a multipart object, and none for any other. It
// fails with ErrReplaced if o is gone, on which OpenVersion starts again.
func (s *Store) PartsOf(ctx context.Context, o *Object) ([]ObjectPart, error) {
	if o.Parts == 0 {
		return nil, nil
	}
	stored, err := s.storedParts(ctx, o)
	parts := make([]ObjectPart, len(stored))
	var offset int64
	for i, part := range stored {
		if o.Cipher != Unencrypted {
			part.Size = crypt.PlainSize(part.Size)
		}
		parts[i] = ObjectPart{Number: part.Number, Range: Range{offset, part.Size}}
		if part.Digest != "" {
			parts[i].Checksum = checksum.Sum{Algorithm: o.Checksum.Algorithm, Digest: part.Digest}
		}
		offset += part.Size
	}
	return parts, err
}

// Len returns the number of bytes left.
func (r *Reader) Len() int64 { return r.bytes.Len() }

// Narrow limits the reader to a range of the bytes that are left.
func (r *Reader) Narrow(to Range) { r.bytes.Narrow(to.Offset, to.Length) }

// Prime reads and verifies the first bytes, so that a caller can still answer
// with an error if they are beyond repair.
func (r *Reader) Prime() error { return r.bytes.Prime() }

// Read implements io.Reader.
func (r *Reader) Read(p []byte) (int, error) { return r.bytes.Read(p) }

// WriteTo implements io.WriterTo, and copies nothing on the way.
func (r *Reader) WriteTo(w io.Writer) (int64, error) { return r.bytes.WriteTo(w) }

// Close lets the bytes go. It may be called again.
func (r *Reader) Close() error {
	r.bytes.Close()
	return nil
}

// sealedBytes stands in for bytes whose key is not at hand.
type sealedBytes struct{ size int64 }

func (sealedBytes) Read([]byte) (int, error)         { return 0, ErrKeyRequired }
func (sealedBytes) WriteTo(io.Writer) (int64, error) { return 0, ErrKeyRequired }
func (sealedBytes) Prime() error                     { return ErrKeyRequired }
func (sealedBytes) Narrow(int64, int64)              {}
func (b sealedBytes) Len() int64                     { return b.size }
func (sealedBytes) Close()                           {}
