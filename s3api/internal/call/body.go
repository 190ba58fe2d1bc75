package call

import (
	"strconv"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/payload"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// Limits on the size of an XML body.
const (
	MaxSettingsBytes = 64 << 10 // a configuration or a set of tags
	MaxListBytes     = 8 << 20  // 1,000 longest keys fully escaped, or 10,000 parts
)

// ExpectUpload checks the head of a request whose body is to be stored, so that
// a client can be refused before it sends gigabytes.
func (c *Call) ExpectUpload() (err error) {
	if c.Length != web.UnknownLength && !c.Header.Has("content-length") {
		return s3err.New(s3err.MissingContentLength, "An upload needs a Content-Length header.")
	}
	if c.Payload, err = payload.Open(c.Request, &c.Proof); err != nil {
		return err
	}
	if c.Payload.Size > blobstore.MaxPutBytes {
		return s3err.New(s3err.EntityTooLarge, "One request can upload %d GiB at most. Use a multipart upload with smaller parts.",
			blobstore.MaxPutBytes>>30).
			With("ProposedSize", strconv.FormatInt(c.Payload.Size, 10)).
			With("MaxSizeAllowed", strconv.FormatInt(blobstore.MaxPutBytes, 10))
	}
	return nil
}

// Content returns the upload as the store takes it.
func (c *Call) Content() blobstore.Content {
	p := c.Payload
	return blobstore.Content{Body: p, Size: p.Size, Hash: p.Plan, Verify: p.Verify}
}

// ReadXML verifies a body of at most limit bytes and decodes it into v.
func (c *Call) ReadXML(root string, limit int64, v any) error {
	p, err := payload.Open(c.Request, &c.Proof)
	if err != nil {
		return err
	}
	data, err := p.ReadAll(limit)
	if err != nil {
		return err
	}
	if err := xmlio.Decode(data, root, v); err != nil {
		return s3err.New(s3err.MalformedXML, "The XML is not valid: %v.", err)
	}
	return nil
}
