package storage

import (
	"cmp"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
)

// check fails with pipeline.ErrPrecondition unless c holds for o. Either may be nil.
func check(c *wire.R2Condition, o *blobstore.Object) error {
	if c != nil && !holds(c, o) {
		return pipeline.ErrPrecondition
	}
	return nil
}

// holds lets an ETag override the time beside it, as HTTP does.
func holds(c *wire.R2Condition, o *blobstore.Object) bool {
	if o == nil {
		return c.Matches == nil && c.After == nil
	}
	uploaded := o.Modified.UnixMilli()
	unchanged, changed := true, true
	switch {
	case c.Matches != nil:
		unchanged = web.ListsETag(*c.Matches, o.ETag, false)
	case c.Before != nil && c.WholeSeconds:
		unchanged = uploaded/1000 <= *c.Before/1000
	case c.Before != nil:
		unchanged = uploaded < *c.Before
	}
	switch {
	case c.DoesNotMatch != nil:
		changed = !web.ListsETag(*c.DoesNotMatch, o.ETag, true)
	case c.After != nil && c.WholeSeconds:
		changed = uploaded/1000 > *c.After/1000
	case c.After != nil:
		changed = uploaded > *c.After
	}
	return unchanged && changed
}

// selectRange cuts a range that runs past the end, and refuses an empty one.
func selectRange(r wire.R2Range, size int64) (blobstore.Range, error) {
	if r.Offset == nil && r.Length == nil && r.Suffix == nil {
		return pipeline.Select(r.Header, size)
	}
	offset := *cmp.Or(r.Offset, new(int64))
	length := *cmp.Or(r.Length, r.Suffix, new(size-offset))
	if r.Suffix != nil {
		offset = max(size-length, 0)
	}
	if offset < 0 || offset > size || length <= 0 {
		return blobstore.Range{}, &pipeline.RangeError{Size: size}
	}
	return blobstore.Range{Offset: offset, Length: min(length, size-offset)}, nil
}
