package importer

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/s3client"
)

const (
	parallelHeads = 16
	ownPartBytes  = 64 << 20 // where the source's parts are not known
)

// sourceLayout returns the parts that o was uploaded in, with which a copy gets
// the same ETag. It returns nil if the source does not tell, or they would not do here.
func (c copier) sourceLayout(ctx context.Context, o *s3client.Object) ([]blobstore.Range, error) {
	parts := make([]blobstore.Range, partsOf(o.ETag))
	if len(parts) == 1 {
		parts[0].Length = o.Size
	} else {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(parallelHeads)
		for i := range parts {
			group.Go(func() (err error) {
				parts[i].Length, err = c.source.PartSize(ctx, o, i+1)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
	}
	var offset int64
	for i, part := range parts {
		if part.Length < 0 || part.Length > blobstore.MaxPutBytes || part.Length < blobstore.MinPartBytes && i < len(parts)-1 {
			return nil, nil
		}
		parts[i].Offset, offset = offset, offset+part.Length
	}
	if len(parts) == 0 || offset != o.Size {
		return nil, nil
	}
	return parts, nil
}

func ownLayout(size int64) (parts []blobstore.Range) {
	step := max(ownPartBytes, size/blobstore.MaxParts+1)
	for offset := int64(0); offset < size || parts == nil; offset += step {
		parts = append(parts, blobstore.Range{Offset: offset, Length: min(step, size-offset)})
	}
	return parts
}
