package call

import (
	"context"

	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

// Explain restates err for the client, and logs the cause of a failure of the
// server's own, which the client is not told.
func (c *Call) Explain(ctx context.Context, err error) *s3err.Error {
	e := s3err.From(err)
	switch e.Code {
	case s3err.InternalError, s3err.ServiceUnavailable, s3err.InsufficientStorage:
		if ctx.Err() == nil {
			c.Log.ErrorContext(ctx, "S3 request failed",
				"request_id", c.ID, "method", c.Method, "bucket", c.Bucket, "key", c.Key, "error", err)
		}
	default:
	}
	return e
}
