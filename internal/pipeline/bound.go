package pipeline

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

// Bound is a bucket as a script's binding reaches it: with the rights of root,
// who deployed the script, and past any script that is attached to the bucket.
// Each method is admitted and metered like the S3 operation that it stands for.
type Bound struct {
	pipeline       *Pipeline
	script, bucket string
	counted        bool // the bytes that it writes have been counted as received
}

// Bind returns a script's way to a bucket, which need not exist yet.
func (p *Pipeline) Bind(script, bucket string) Bound {
	return Bound{pipeline: p, script: script, bucket: bucket}
}

// Receiving returns b for a write of the bytes in body. If that is a request to
// an attached script, they count with the request, and not again.
func (b Bound) Receiving(body io.Reader) Bound {
	_, b.counted = body.(*inbound)
	return b
}

func (b Bound) received(s *Session, size int64) {
	if !b.counted {
		s.count(usage.Counts{IngressBytes: size})
	}
}

func (b Bound) serve(ctx context.Context, op Operation, key string, do func(*Session) error) error {
	s, err := b.pipeline.Admit(ctx, Call{
		Operation: op, Bucket: b.bucket, Key: key, Script: b.script,
		Caller:  access.Caller{User: access.RootUser, Root: true},
		Request: &web.Request{Scheme: "https", Confidential: true}, // it never leaves the machine
	})
	if err != nil {
		return err
	}
	status := http.StatusOK
	if err = do(s); err != nil {
		status = Status(err)
	}
	s.Settle(status)
	return err
}

// Stat describes an object.
func (b Bound) Stat(ctx context.Context, key string) (o *blobstore.Object, err error) {
	err = b.serve(ctx, Operation{"HeadObject", access.GetObject, usage.ClassB}, key, func(s *Session) error {
		o, err = s.Stat(ctx)
		return err
	})
	return o, err
}

// Open reads the range of an object that choose picks. choose may be called
// again, and refuses with ErrPrecondition or a *RangeError.
func (b Bound) Open(ctx context.Context, key string, customerKey []byte,
	choose func(*blobstore.Object) (blobstore.Range, error),
) (body io.ReadCloser, err error) {
	err = b.serve(ctx, Operation{"GetObject", access.GetObject, usage.ClassB}, key, func(s *Session) error {
		if err := s.demand(ctx); err != nil {
			return err
		}
		confirmed := func(o *blobstore.Object) (blobstore.Range, error) {
			if err := errors.Join(s.confirm(o), s.Store().CheckKey(o, customerKey)); err != nil {
				return blobstore.Range{}, err
			}
			return choose(o)
		}
		stored, err := s.Store().OpenVersion(ctx, s.Bucket, key, blobstore.ReadOptions{CustomerKey: customerKey, Choose: confirmed})
		if err == nil {
			body = &egress{body: stored, session: s}
		}
		return err
	})
	return body, err
}

// Put stores an object if condition, which may be nil, accepts the one that it replaces.
func (b Bound) Put(ctx context.Context, key string, content blobstore.Content, w Write, condition blobstore.Condition) (o *blobstore.Object, err error) {
	err = b.serve(ctx, Operation{"PutObject", access.PutObject, usage.ClassA}, key, func(s *Session) error {
		options, err := s.putOptions(w)
		if err != nil {
			return err
		}
		if options.If = both(options.If, condition); options.If != nil {
			if err := s.demand(ctx); err != nil {
				return err
			}
		}
		if o, err = s.Store().Put(ctx, s.Bucket, key, content, options); err != nil {
			return err
		}
		b.received(s, o.Size)
		return nil
	})
	return o, err
}

// Delete removes objects, and returns the first failure. A missing key is none.
func (b Bound) Delete(ctx context.Context, keys []string) error {
	return b.serve(ctx, Operation{"DeleteObjects", access.DeleteObject, usage.Free}, "", func(s *Session) error {
		var group errgroup.Group
		group.SetLimit(parallelDeletes)
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			group.Go(func() error {
				one, err := s.admitAlso(ctx, access.DeleteObject, key, "", s.call.Request)
				if err == nil {
					_, err = one.deleteStored(ctx, nil)
				}
				return err
			})
		}
		return group.Wait()
	})
}

// List returns a page of keys. If detailed, it also returns the records of
// those of its objects that are still there.
func (b Bound) List(ctx context.Context, options blobstore.ListOptions, detailed bool) (page *blobstore.Listing, objects []*blobstore.Object, err error) {
	err = b.serve(ctx, Operation{"ListObjectsV2", access.ListBucket, usage.ClassA}, "", func(s *Session) error {
		if page, err = s.Store().List(ctx, s.Bucket, options); err != nil || !detailed {
			return err
		}
		for _, listed := range page.Objects {
			switch o, err := s.Store().Stat(ctx, s.Bucket, listed.Key); {
			case err == nil:
				objects = append(objects, o)
			case !errors.Is(err, blobstore.ErrNoObject):
				return err
			}
		}
		return nil
	})
	return page, objects, err
}
