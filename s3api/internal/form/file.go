package form

import (
	"errors"
	"io"
	"mime/multipart"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

// file reads the uploaded bytes. It reports their end only if their number is
// allowed and the rest of the form is sound, so nothing else is ever stored.
type file struct {
	source *allowance
	parts  *multipart.Reader
	part   *multipart.Part

	least, most int64
	size        int64
	end         error
}

func (f *file) Read(p []byte) (int, error) {
	if f.end != nil {
		return 0, f.end
	}
	n, err := f.part.Read(p)
	switch f.size += int64(n); {
	case f.size > f.most:
		n, f.end = 0, f.tooLarge()
	case errors.Is(err, io.EOF):
		f.end = f.finish()
	case err != nil:
		f.end = f.source.explain(err)
	}
	return n, f.end
}

// finish returns io.EOF if all is well. Fields after the file, such as a submit
// button's, are ignored; a second file would be lost, so it is refused.
func (f *file) finish() error {
	if f.size < f.least {
		return s3err.New(s3err.EntityTooSmall, "The file is smaller than the %d bytes that the policy requires.", f.least).
			With("ProposedSize", strconv.FormatInt(f.size, 10)).
			With("MinSizeAllowed", strconv.FormatInt(f.least, 10))
	}
	f.source.left = maxFieldBytes
	for {
		switch part, err := f.parts.NextRawPart(); {
		case err == io.EOF: // a wrapped EOF is a form that was cut short
			return io.EOF
		case err != nil:
			return f.source.explain(err)
		case strings.EqualFold(part.FormName(), fileField):
			return notOneFile()
		}
	}
}

func (f *file) tooLarge() error {
	return s3err.New(s3err.EntityTooLarge, "The file is larger than the %d bytes that this form may upload.", f.most).
		With("MaxSizeAllowed", strconv.FormatInt(f.most, 10))
}

// allowance reads a body, and fails when asked for more than is left.
type allowance struct {
	source io.Reader
	left   int64
	fault  error // the multipart reader may report one as a syntax error
}

func (a *allowance) Read(p []byte) (n int, err error) {
	if a.left <= 0 {
		a.fault = fieldsTooLong()
		return 0, a.fault
	}
	n, err = a.source.Read(p[:min(int64(len(p)), a.left)])
	if a.left -= int64(n); err != nil && !errors.Is(err, io.EOF) {
		a.fault = err
	}
	return n, err
}

// lift lets the file through, which has limits of its own.
func (a *allowance) lift() { a.left = 2 * blobstore.MaxPutBytes }

// explain restates an error of the multipart reader.
func (a *allowance) explain(err error) error {
	if a.fault != nil {
		return a.fault
	}
	return s3err.New(s3err.MalformedPOSTRequest, "The body is not well-formed multipart/form-data: %.200v.", err)
}
