package payload

import (
	"errors"
	"io"
	"os"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

// wire reads a request's body as it was sent. It names a failure as the
// client's here, where it cannot yet be confused with a drive's or a script's.
type wire struct{ request *web.Request }

func (w wire) Read(p []byte) (int, error) {
	if w.request.Body == nil {
		return 0, io.EOF
	}
	n, err := w.request.Body.Read(p)
	_, explained := errors.AsType[*s3err.Error](err)
	switch {
	case err == nil || explained || errors.Is(err, io.EOF):
		return n, err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, s3err.New(s3err.RequestTimeout, "The client stopped sending the body.")
	default:
		return n, incomplete()
	}
}

// cutShort turns an end of input, where more must follow, into a failure.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return incomplete()
	}
	return err
}

func incomplete() error { return s3err.New(s3err.IncompleteBody, "The body ended too early.") }
