package storage

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/pipeline"
)

// detailedPageSize bounds a page with metadata, which can be 16 KiB an object.
const detailedPageSize = 100

// R2 serves an R2Bucket.
type R2 struct {
	Bucket pipeline.Bound
	Log    *slog.Logger
}

// Serve implements host.Binding.
func (r R2) Serve(ctx context.Context, op host.Operation) (host.Outcome, error) {
	out, err := r.route(ctx, op)
	if err != nil {
		return out, r.explain(ctx, op, err)
	}
	return out, nil
}

func (r R2) route(ctx context.Context, op host.Operation) (host.Outcome, error) {
	switch op.Method {
	case wire.R2Head:
		return with(ctx, op, r.head)
	case wire.R2Get:
		return with(ctx, op, r.get)
	case wire.R2Put:
		return with(ctx, op, r.put)
	case wire.R2Delete:
		return with(ctx, op, r.delete)
	case wire.R2List:
		return with(ctx, op, r.list)
	case wire.R2CreateUpload:
		return with(ctx, op, r.createUpload)
	case wire.R2UploadPart:
		return with(ctx, op, r.uploadPart)
	case wire.R2Complete:
		return with(ctx, op, r.complete)
	case wire.R2Abort:
		return with(ctx, op, r.abort)
	}
	return unknownMethod(op)
}

func (r R2) head(ctx context.Context, read wire.R2Read, _ host.Operation) (host.Outcome, error) {
	if err := checkKeys(read.Key); err != nil {
		return host.Outcome{}, err
	}
	o, err := r.Bucket.Stat(ctx, read.Key)
	if err != nil {
		return host.Outcome{}, unless(err, blobstore.ErrNoObject)
	}
	described := describe(o, nil)
	described.Range = &wire.R2Span{Length: o.Size}
	return host.Outcome{Value: described}, nil
}

func (r R2) get(ctx context.Context, read wire.R2Read, _ host.Operation) (host.Outcome, error) {
	if err := checkKeys(read.Key); err != nil {
		return host.Outcome{}, err
	}
	var found *blobstore.Object
	var span blobstore.Range
	body, err := r.Bucket.Open(ctx, read.Key, read.CustomerKey, func(o *blobstore.Object) (_ blobstore.Range, err error) {
		found = o
		if err = check(read.OnlyIf, o); err == nil {
			span, err = selectRange(read.Range, o.Size)
		}
		return span, err
	})
	if errors.Is(err, pipeline.ErrPrecondition) {
		return host.Outcome{Value: describe(found, read.CustomerKey)}, nil
	}
	if err != nil {
		return host.Outcome{}, unless(err, blobstore.ErrNoObject)
	}
	described := describe(found, read.CustomerKey)
	described.Range = new(wire.R2Span(span))
	return host.Outcome{Value: described, Body: body, Length: span.Length}, nil
}

func (r R2) delete(ctx context.Context, keys wire.Keys, _ host.Operation) (host.Outcome, error) {
	if len(keys) > limits.BulkDeleteKeys {
		return host.Outcome{}, fmt.Errorf("%w: one call deletes at most %d keys", errArgument, limits.BulkDeleteKeys)
	}
	if err := checkKeys(keys...); err != nil {
		return host.Outcome{}, err
	}
	return host.Outcome{}, r.Bucket.Delete(ctx, keys)
}

func (r R2) list(ctx context.Context, l wire.Listing, _ host.Operation) (host.Outcome, error) {
	options, err := listOptions(l)
	if err != nil {
		return host.Outcome{}, err
	}
	detailed := l.HTTP || l.Custom
	if detailed {
		options.Limit = min(options.Limit, detailedPageSize)
	}
	listing, objects, err := r.Bucket.List(ctx, options, detailed)
	if err != nil {
		return host.Outcome{}, err
	}
	if !detailed {
		for _, s := range listing.Objects {
			objects = append(objects, &blobstore.Object{Key: s.Key, Size: s.Size, ETag: s.ETag, Modified: s.Modified})
		}
	}
	page := wire.R2Page{Prefixes: listing.Prefixes}
	for _, o := range objects {
		described := describe(o, nil)
		if !l.HTTP {
			described.HTTP = nil
		}
		if !l.Custom {
			described.Custom = nil
		}
		page.Objects = append(page.Objects, described)
	}
	if listing.Truncated {
		page.Cursor = base64.RawURLEncoding.EncodeToString([]byte(listing.Next))
	}
	return host.Outcome{Value: page}, nil
}

func listOptions(l wire.Listing) (o blobstore.ListOptions, err error) {
	after, err := base64.RawURLEncoding.DecodeString(l.Cursor)
	if err != nil {
		return o, fmt.Errorf("%w: the cursor is not one that list returned", errArgument)
	}
	o = blobstore.ListOptions{Prefix: l.Prefix, Delimiter: l.Delimiter, After: max(string(after), l.StartAfter)}
	if max(len(o.Prefix), len(o.Delimiter), len(o.After)) > blobstore.MaxKeyBytes {
		return o, fmt.Errorf("%w: prefix, delimiter and startAfter take at most %d bytes", errArgument, blobstore.MaxKeyBytes)
	}
	o.Limit, err = pageSize(l.Limit, blobstore.MaxPageSize)
	return o, err
}

// checkKeys refuses what no object can be called, which a read would take for missing.
func checkKeys(keys ...string) error {
	for _, key := range keys {
		if len(key) > blobstore.MaxKeyBytes {
			return fmt.Errorf("%w: it has %d bytes, and the limit is %d", blobstore.ErrKeyTooLong, len(key), blobstore.MaxKeyBytes)
		}
	}
	return nil
}

// unless returns err, or nil if it is the one that the API answers with null.
func unless(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}
