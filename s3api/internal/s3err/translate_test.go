package s3err

import (
	"errors"
	"net/http"
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/pipeline"
)

func TestStoreFailuresHaveOneStatusInEveryProtocol(t *testing.T) {
	for _, c := range []struct {
		err    error
		status int
		code   Code
	}{
		{blobstore.ErrNoSpace, http.StatusInsufficientStorage, InsufficientStorage},
		{blobstore.ErrReadOnly, http.StatusServiceUnavailable, ServiceUnavailable},
		{blobstore.ErrBusy, http.StatusServiceUnavailable, SlowDown},
		{errors.Join(blobstore.ErrCorrupt, blobstore.ErrIncomplete), http.StatusInternalServerError, InternalError},
		{errors.Join(blobstore.ErrUnknown, blobstore.ErrNoSpace), http.StatusInternalServerError, InternalError},
		{errors.Join(blobstore.ErrUnknown, blobstore.ErrReadOnly), http.StatusInternalServerError, InternalError},
	} {
		if got := From(c.err); got.Status != c.status || got.Code != c.code || pipeline.Status(c.err) != c.status {
			t.Errorf("%q: S3 answers %d %s and a site %d, want %d %s", c.err, got.Status, got.Code, pipeline.Status(c.err), c.status, c.code)
		}
	}
}
