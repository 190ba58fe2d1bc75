package storage

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/pipeline"
)

var errDigest = errors.New("the bytes do not have the checksum that was given")

func (r R2) put(ctx context.Context, w wire.R2Write, op host.Operation) (host.Outcome, error) {
	write, err := writeOf(w)
	if err != nil {
		return host.Outcome{}, err
	}
	content := contentOf(op)
	if w.Algorithm != "" {
		if err := expect(w.Algorithm, w.Digest, &content, &write); err != nil {
			return host.Outcome{}, err
		}
	}
	var condition blobstore.Condition
	if w.OnlyIf != nil {
		condition = func(current *blobstore.Object) error { return check(w.OnlyIf, current) }
	}
	o, err := r.Bucket.Receiving(op.Body).Put(ctx, w.Key, content, write, condition)
	if err != nil {
		return host.Outcome{}, unless(err, pipeline.ErrPrecondition)
	}
	return host.Outcome{Value: describe(o, w.CustomerKey)}, nil
}

func contentOf(op host.Operation) blobstore.Content {
	return blobstore.Content{Body: valueOf(op), Size: op.Length}
}

// expect makes a write fail unless its bytes have a digest, and keeps that with the object.
func expect(algorithm string, want []byte, content *blobstore.Content, write *pipeline.Write) error {
	got := func(d checksum.Digests) []byte { return []byte(d.Sum.Digest) }
	beside := func(h hash.Hash) { // for a checksum that S3 does not have
		content.Body = io.TeeReader(content.Body, h)
		got = func(checksum.Digests) []byte { return h.Sum(nil) }
		write.Header.Add(checksumPrefix+algorithm, hex.EncodeToString(want))
	}
	switch algorithm {
	case "md5":
		got = func(d checksum.Digests) []byte { return d.MD5[:] }
	case "sha1":
		content.Hash.Algorithm = checksum.SHA1
	case "sha256":
		content.Hash.Algorithm = checksum.SHA256
	case "sha384":
		beside(sha512.New384())
	case "sha512":
		beside(sha512.New())
	default:
		return fmt.Errorf("%w: there is no checksum %.40q", errArgument, algorithm)
	}
	content.Verify = func(d checksum.Digests) error {
		if actual := got(d); !bytes.Equal(actual, want) {
			return fmt.Errorf("%w: their %s is %x", errDigest, algorithm, actual)
		}
		return nil
	}
	return nil
}

func (r R2) createUpload(ctx context.Context, w wire.R2Write, _ host.Operation) (host.Outcome, error) {
	write, err := writeOf(w)
	if err != nil {
		return host.Outcome{}, err
	}
	upload, err := r.Bucket.CreateUpload(ctx, w.Key, write)
	if err != nil {
		return host.Outcome{}, err
	}
	return host.Outcome{Value: upload.ID}, nil
}

func (r R2) uploadPart(ctx context.Context, u wire.R2Upload, op host.Operation) (host.Outcome, error) {
	part, err := r.Bucket.Receiving(op.Body).PutPart(ctx, u.Key, u.ID, u.Number, contentOf(op), u.CustomerKey)
	return host.Outcome{Value: wire.R2Part{Number: part.Number, ETag: part.ETag}}, err
}

// complete takes the parts in any order, as R2 does.
func (r R2) complete(ctx context.Context, u wire.R2Upload, _ host.Operation) (host.Outcome, error) {
	parts := make([]blobstore.PartChoice, len(u.Parts))
	for i, part := range u.Parts {
		parts[i] = blobstore.PartChoice{Number: part.Number, ETag: part.ETag}
	}
	slices.SortFunc(parts, func(a, b blobstore.PartChoice) int { return cmp.Compare(a.Number, b.Number) })
	o, err := r.Bucket.Complete(ctx, u.Key, u.ID, parts)
	if err != nil {
		return host.Outcome{}, err
	}
	return host.Outcome{Value: describe(o, nil)}, nil
}

// abort succeeds for an upload that has already ended, as R2's does.
func (r R2) abort(ctx context.Context, u wire.R2Upload, _ host.Operation) (host.Outcome, error) {
	return host.Outcome{}, unless(r.Bucket.Abort(ctx, u.Key, u.ID), blobstore.ErrNoUpload)
}
