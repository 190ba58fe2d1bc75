package cloudflare

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"

	"github.com/ledgestore/ledge/kvstore/namespace"
)

const (
	maxMetadataField = 16 * namespace.MaxMetadataBytes // before its spaces are dropped
	maxFormBytes     = namespace.MaxValueBytes + 64<<10
)

// upload is the body of a write.
type upload struct {
	value    io.Reader
	size     int64
	metadata []byte
}

// upload reads a bare value, which streams, or a form with a value and metadata.
// A form's value is held in memory, since clients send the metadata after it.
func (c call) upload() (u upload, err error) {
	kind, _, _ := mime.ParseMediaType(c.Header.Get("content-type"))
	if c.Body == nil {
		return upload{value: http.NoBody}, nil
	}
	if kind != "multipart/form-data" {
		return upload{value: c.Body, size: c.Length}, nil
	}
	form, err := c.form(maxFormBytes)
	if err != nil {
		return u, err
	}
	u, err = readForm(form)
	return u, malformed(err)
}

func readForm(form *multipart.Reader) (u upload, _ error) {
	for {
		part, err := form.NextPart()
		switch {
		case err == io.EOF && u.value == nil: //nolint:errorlint // A wrapped EOF is a form cut short.
			return u, errors.New(`it has no "value"`)
		case err == io.EOF: //nolint:errorlint // As above.
			return u, nil
		case err != nil:
			return u, err
		case part.FormName() == "value":
			var value []byte
			value, err = io.ReadAll(part)
			u.value, u.size = bytes.NewReader(value), int64(len(value))
		case part.FormName() == "metadata":
			if u.metadata, err = io.ReadAll(io.LimitReader(part, maxMetadataField+1)); len(u.metadata) > maxMetadataField {
				err = fmt.Errorf("%w: %d bytes is the limit", namespace.ErrMetadataTooLarge, namespace.MaxMetadataBytes)
			}
		default: // to skip it could lose metadata or an expiry
			err = fmt.Errorf(`it may have "value" and "metadata" (as JSON), not %.40q; an expiry goes in the query`, part.FormName())
		}
		if err != nil {
			return u, err
		}
	}
}
