package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/web"
)

// describeAttempts bounds how often Describe starts again after an overwrite.
const describeAttempts = 8

// selectFrom applies a read to a stored object, whose bytes are sent as they are.
func (s *Session) selectFrom(ctx context.Context, o *blobstore.Object, v version, read Read) (selection, error) {
	if read.Part == 0 || o.Parts == 0 {
		return read.choose(v, o.Size)
	}
	if err := read.If.check(v); err != nil {
		return selection{}, err
	}
	parts, err := s.Store().PartsOf(ctx, o)
	if err != nil {
		return selection{}, err
	}
	return selectPart(parts, read.Part)
}

// selectPart counts parts by position, since a reader asks for 1 to their
// number whatever gaps the writer left.
func selectPart(parts []blobstore.ObjectPart, number int) (selection, error) {
	if number > len(parts) {
		return selection{}, fmt.Errorf("%w: the object's last part is number %d", blobstore.ErrInvalidPart, len(parts))
	}
	part := parts[number-1]
	return selection{Range: part.Range, partial: part.Length > 0, sum: part.Checksum}, nil
}

// describe adds the number of o's parts, and the checksum of what is sent. A
// range gets none: a client would wrongly test the whole's against it.
func (s selection) describe(h *web.Header, o *blobstore.Object, read Read) {
	onePart := read.Part > 0 && o.Parts > 0
	if onePart {
		h.Set("x-amz-mp-parts-count", strconv.Itoa(o.Parts))
	}
	switch {
	case !read.Checksum:
	case onePart && s.sum.Algorithm != checksum.None:
		h.Add(s.sum.Algorithm.Header(), s.sum.String())
		h.Add(checksumTypeHeader, o.Checksum.Type())
	case !onePart && (!s.partial || read.Part > 0):
		addChecksum(h, o.Checksum)
	}
}

// Description is what a GET would deliver.
type Description struct {
	Header   web.Header // as for a HEAD
	Size     int64
	Checksum checksum.Sum           // none if a script changes the bytes
	Parts    []blobstore.ObjectPart // likewise
}

// Describe is a HEAD that also finds the object's parts, if withParts is set.
func (s *Session) Describe(ctx context.Context, customerKey []byte, withParts bool) (Description, error) {
	for range describeAttempts {
		response, o, err := s.get(ctx, Read{Head: true, CustomerKey: customerKey})
		if err != nil {
			return Description{}, err
		}
		if response.Status != http.StatusOK {
			return Description{}, notAnObject(response)
		}
		d := Description{Header: response.Header, Size: response.Length}
		if o == nil || d.Header.Get("etag") != quote(o.ETag) {
			return d, nil
		}
		if d.Checksum = o.Checksum; withParts {
			d.Parts, err = s.Store().PartsOf(ctx, o)
		}
		if !errors.Is(err, blobstore.ErrReplaced) {
			return d, err
		}
	}
	return Description{}, blobstore.ErrContended
}
