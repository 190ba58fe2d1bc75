package importer

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/s3client"
	"github.com/ledgestore/ledge/internal/web"
)

// maxTries bounds the copies of an object that changes under them, or arrives damaged.
const maxTries = 3

// outcome is how the import of a key ended.
type outcome int

const (
	copied     outcome = iota + 1
	copiedSize         // and the source gave nothing but the size to verify
	present            // the source's object was here already
	kept               // another is here, which was written here
	deleted            // here
	absent             // at the source
)

// copier copies from one source into one bucket, which has an Import.
type copier struct {
	blobs       *blobstore.Store
	bucket      *blobstore.Bucket
	source      *s3client.Bucket
	ignoreETags bool
	received    *atomic.Int64 // bytes, as they arrive
}

// settled returns why the source's entry needs no copy, or zero if it does.
func (c copier) settled(ctx context.Context, entry s3client.Entry) (outcome, error) {
	standing, err := c.blobs.Standing(ctx, c.bucket, entry.Key)
	switch here := standing.Current; {
	case err != nil:
		return 0, err
	case here != nil && here.Size == entry.Size && (here.ETag == entry.ETag || !standing.Local && standing.ETag == entry.ETag):
		return present, nil
	case standing.Local && here != nil:
		return kept, nil
	case standing.Local:
		return deleted, nil
	}
	return 0, nil
}

func (c copier) copy(ctx context.Context, key string) (result outcome, err error) {
	for range maxTries {
		result, err = c.try(ctx, key)
		switch {
		case ctx.Err() != nil:
			return 0, ctx.Err()
		case errors.Is(err, s3client.ErrNoObject):
			return absent, nil
		case errors.Is(err, blobstore.ErrLocalChange):
			return c.settled(ctx, s3client.Entry{Key: key})
		case errors.Is(err, blobstore.ErrNoUpload): // another node has finished the copy, or replaced it by its own
		case !errors.Is(err, s3client.ErrChanged) && !errors.Is(err, errMismatch):
			return result, err
		}
	}
	return 0, err
}

// unfit holds for a failure that is the object's own, and says nothing of the
// next one. A folder of such objects must not keep a run from what lies behind it.
func unfit(err error) bool {
	return isAny(err, s3client.ErrSealed, blobstore.ErrKey, blobstore.ErrKeyTooLong,
		pipeline.ErrMetadataTooLarge, pipeline.ErrInvalidTag, pipeline.ErrInvalidArgument)
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// confirmGone tells an object that was deleted after it was listed from one that
// cannot be reached, as behind a proxy that tidies paths. That must not pass for moved.
func (c copier) confirmGone(ctx context.Context, key string) error {
	listed, err := c.source.Lists(ctx, key)
	if listed {
		return errors.New("the source lists it, but answers 404 for it: a proxy may be rewriting its path")
	}
	return err
}

func (c copier) try(ctx context.Context, key string) (outcome, error) {
	o, err := c.source.Stat(ctx, key)
	if err != nil {
		return 0, err
	}
	if result, err := c.settled(ctx, o.Entry); result != 0 || err != nil {
		return result, err
	}
	options, err := c.optionsFor(ctx, o)
	if err != nil {
		return 0, err
	}
	want := proofOf(o, c.ignoreETags)
	if partsOf(o.ETag) > 0 || o.Size > blobstore.MaxPutBytes {
		return c.copyParts(ctx, o, want, options)
	}
	body := c.read(ctx, o, blobstore.Range{Length: o.Size})
	defer body.Close()
	_, err = c.blobs.Put(ctx, c.bucket, key, blobstore.Content{
		Body: body, Size: o.Size, Hash: checksum.Plan{Algorithm: want.algorithm},
		Verify: func(got checksum.Digests) error { return want.check(hex.EncodeToString(got.MD5[:]), got.Sum) },
	}, options)
	return want.outcome(), err
}

// optionsFor gives a copy the source's headers, metadata and tags. What was
// encrypted there is encrypted here.
func (c copier) optionsFor(ctx context.Context, o *s3client.Object) (options blobstore.PutOptions, err error) {
	options.Owner = c.bucket.Owner
	options.Origin = blobstore.Origin{Import: c.bucket.Config.Import.ID, ETag: o.ETag}
	if o.Encrypted {
		options.Encryption.Cipher = blobstore.StoreKey
	}
	var header web.Header
	for _, name := range slices.Sorted(maps.Keys(o.Header)) {
		header.Add(strings.ToLower(name), strings.Join(o.Header[name], ","))
	}
	if options.Header, err = pipeline.StoredHeader(header); err != nil {
		return options, err
	}
	tags, err := c.source.Tags(ctx, o)
	if err != nil {
		return options, err
	}
	for _, tag := range tags {
		options.Tags = append(options.Tags, blobstore.Tag(tag))
	}
	return options, pipeline.CheckTags(options.Tags)
}

func (c copier) read(ctx context.Context, o *s3client.Object, r blobstore.Range) io.ReadCloser {
	return counted{c.source.Read(ctx, o, r.Offset, r.Length), c.received}
}

type counted struct {
	io.ReadCloser
	total *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	if c.total.Add(int64(n)); err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("read from the source: %w", err)
	}
	return n, err
}
