package multipart

import (
	"context"
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// Complete serves CompleteMultipartUpload. A refusal leaves the upload open.
func Complete(ctx context.Context, c *call.Call) (*web.Response, error) {
	expected := takeExpectation(&c.Header)
	choices, err := readChoices(c)
	if err != nil {
		return nil, err
	}
	key, err := pipeline.CustomerKeyOf(c.Header)
	if err != nil {
		return nil, err
	}
	assembly, err := c.Session.Assemble(ctx, c.Params.Get("uploadId"), choices, key)
	if err != nil {
		return nil, err
	}
	// A retry is not checked again: a script may have changed what was stored.
	if !assembly.Done {
		if err := expected.check(assembly.Object); err != nil {
			return nil, err
		}
	}
	object, err := c.Session.Complete(ctx, assembly, pipeline.ConditionsOf(c.Header))
	if err != nil {
		return nil, err
	}
	w := xmlio.NewWriter("CompleteMultipartUploadResult")
	w.Text("Location", c.Scheme+"://"+c.Host+c.Path)
	w.Text("Bucket", c.Bucket)
	w.Text("Key", c.Key)
	w.Quoted("ETag", object.ETag)
	w.ObjectChecksum(object.Checksum)
	response := w.Response()
	c.Session.AddWritten(&response.Header, object, key)
	return response, nil
}

type partEntry struct {
	PartNumber int
	ETag       string
	Others     []struct {
		XMLName xml.Name
		Text    string `xml:",chardata"`
	} `xml:",any"`
}

func readChoices(c *call.Call) ([]blobstore.PartChoice, error) {
	var document struct {
		Parts []partEntry `xml:"Part"`
	}
	if err := c.ReadXML("CompleteMultipartUpload", call.MaxListBytes, &document); err != nil {
		return nil, err
	}
	if len(document.Parts) == 0 || len(document.Parts) > blobstore.MaxParts {
		return nil, s3err.New(s3err.MalformedXML, "An upload must be completed with 1 to %d parts.", blobstore.MaxParts)
	}
	choices := make([]blobstore.PartChoice, len(document.Parts))
	for i, part := range document.Parts {
		sum, err := part.checksum()
		if err != nil {
			return nil, err
		}
		etag := strings.Trim(strings.TrimSpace(part.ETag), `"`)
		choices[i] = blobstore.PartChoice{Number: part.PartNumber, ETag: etag, Checksum: sum}
	}
	return choices, nil
}

func (p partEntry) checksum() (sum checksum.Sum, err error) {
	for _, element := range p.Others {
		name, isChecksum := strings.CutPrefix(element.XMLName.Local, "Checksum")
		text := strings.TrimSpace(element.Text)
		if !isChecksum || text == "" {
			continue
		}
		algorithm, known := checksum.Parse(name)
		if !known || sum.Algorithm != checksum.None {
			return sum, s3err.New(s3err.InvalidPart, "Part %d may have one checksum, out of %v.", p.PartNumber, checksum.Algorithms())
		}
		if sum, err = checksum.Decode(algorithm, text); err != nil {
			return sum, s3err.New(s3err.InvalidPart, "Part %d is invalid: %v.", p.PartNumber, err)
		}
	}
	return sum, nil
}

// expectation is what a client says the finished object will be.
type expectation struct {
	size, checksumType string
	checksums          web.Header
}

// takeExpectation removes the checksums from h. In this one request they
// describe the object, and must not be taken for the checksum of the XML.
func takeExpectation(h *web.Header) expectation {
	e := expectation{size: h.Get("x-amz-mp-object-size"), checksumType: h.Get(typeHeader)}
	for _, algorithm := range checksum.Algorithms() {
		if text, ok := h.Lookup(algorithm.Header()); ok {
			e.checksums.Add(algorithm.Header(), text)
			h.Delete(algorithm.Header())
		}
	}
	return e
}

func (e expectation) check(o *blobstore.Object) error {
	if size := strconv.FormatInt(o.Size, 10); e.size != "" && e.size != size {
		return s3err.New(s3err.InvalidRequest, "The parts add up to %s bytes, but x-amz-mp-object-size is %s.", size, e.size)
	}
	sum := o.Checksum
	if e.checksumType != "" && sum.Algorithm != checksum.None && e.checksumType != sum.Type() {
		return s3err.New(s3err.BadDigest, "The upload's checksum type is %s, not %s.", sum.Type(), e.checksumType)
	}
	withoutCount, _, _ := strings.Cut(sum.String(), "-")
	for _, f := range e.checksums {
		if f.Name != sum.Algorithm.Header() {
			return s3err.New(s3err.InvalidRequest, "%s cannot be checked: the upload was not created with that algorithm.", f.Name)
		}
		if f.Value != sum.String() && f.Value != withoutCount {
			return s3err.New(s3err.BadDigest, "The object's %v is %v, not %s.", sum.Algorithm, sum, f.Value)
		}
	}
	return nil
}
