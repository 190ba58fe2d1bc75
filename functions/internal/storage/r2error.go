package storage

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/pipeline"
)

// explain words a failure as R2 does: the method, the cause and a code.
func (r R2) explain(ctx context.Context, op host.Operation, err error) error {
	code := errorCode(err)
	if code == internalCode {
		err = conceal(ctx, r.Log, op, err)
	}
	return fmt.Errorf("%.40s: %w (%d)", op.Method, err, code)
}

const internalCode = 10001

// errorCode returns the nearest of R2's codes, which scripts look for in messages.
func errorCode(err error) int {
	for _, known := range [...]struct {
		cause error
		code  int
	}{
		{blobstore.ErrUnknown, internalCode}, {blobstore.ErrCorrupt, internalCode}, // whatever else they wrap
		{access.ErrDenied, 10003}, {blobstore.ErrNoBucket, 10006},
		{blobstore.ErrPartTooSmall, 10011}, {pipeline.ErrMetadataTooLarge, 10012}, {blobstore.ErrAttributesTooLarge, 10012},
		{blobstore.ErrIncomplete, 10013}, {errValue, 10013},
		{blobstore.ErrKey, 10020}, {blobstore.ErrKeyTooLong, 10020}, {pipeline.ErrDotSegment, 10020},
		{blobstore.ErrNoUpload, 10024}, {blobstore.ErrInvalidPart, 10025}, {blobstore.ErrPartOrder, 10025}, {blobstore.ErrPartNumber, 10025},
		{errPageSize, 10022}, {errArgument, 10029}, {errDigest, 10037}, {blobstore.ErrLocked, 10069}, {blobstore.ErrTooLarge, 100100},
	} {
		if errors.Is(err, known.cause) {
			return known.code
		}
	}
	switch pipeline.Status(err) {
	case http.StatusInternalServerError:
		return internalCode
	case http.StatusRequestedRangeNotSatisfiable:
		return 10039
	case http.StatusForbidden:
		return 10003
	case http.StatusBadRequest:
		return 10029
	default:
		return 10043 // unavailable for now
	}
}
