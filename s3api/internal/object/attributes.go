package object

import (
	"context"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const attributesHeader = "x-amz-object-attributes"

// Attributes serves GetObjectAttributes.
func Attributes(ctx context.Context, c *call.Call) (*web.Response, error) {
	wanted, err := wantedAttributes(c.Header)
	if err != nil {
		return nil, err
	}
	limit, err := headerCount(c.Header, "x-amz-max-parts", call.MaxPage)
	if err != nil {
		return nil, err
	}
	after, err := headerCount(c.Header, "x-amz-part-number-marker", 0)
	if err != nil {
		return nil, err
	}
	key, err := pipeline.CustomerKeyOf(c.Header)
	if err != nil {
		return nil, err
	}
	d, err := c.Session.Describe(ctx, key, wanted["ObjectParts"])
	if err != nil {
		return nil, err
	}

	w := xmlio.NewWriter("GetObjectAttributesResponse")
	if wanted["ETag"] {
		w.Text("ETag", strings.Trim(d.Header.Get("etag"), `"`))
	}
	if sum := d.Checksum; wanted["Checksum"] && sum.Algorithm != checksum.None {
		w.Open("Checksum")
		w.ObjectChecksum(sum)
		w.Close("Checksum")
	}
	if len(d.Parts) > 0 {
		writeParts(w, d.Parts, after, min(limit, call.MaxPage))
	}
	if wanted["StorageClass"] {
		w.Text("StorageClass", call.StorageClass)
	}
	if wanted["ObjectSize"] {
		w.Int("ObjectSize", d.Size)
	}
	response := w.Response()
	for _, name := range []string{"last-modified", "x-amz-version-id"} {
		if value, ok := d.Header.Lookup(name); ok {
			response.Header.Add(name, value)
		}
	}
	return response, nil
}

// wantedAttributes reads a list that some SDKs spread over several headers.
func wantedAttributes(h web.Header) (map[string]bool, error) {
	wanted := make(map[string]bool)
	for _, f := range h {
		if f.Name != attributesHeader {
			continue
		}
		for name := range strings.SplitSeq(f.Value, ",") {
			switch name = strings.TrimSpace(name); name {
			case "ETag", "Checksum", "ObjectParts", "StorageClass", "ObjectSize":
				wanted[name] = true
			default:
				return nil, s3err.Argument(f.Name, name, "The attributes are ETag, Checksum, ObjectParts, StorageClass and ObjectSize.")
			}
		}
	}
	if len(wanted) == 0 {
		return nil, s3err.New(s3err.InvalidRequest, "%s must name the attributes to return.", attributesHeader)
	}
	return wanted, nil
}

func headerCount(h web.Header, name string, fallback int) (int, error) {
	return call.ParseCount(name, h.Get(name), fallback)
}

// writeParts numbers the parts by position, as a read of one part does.
func writeParts(w *xmlio.Writer, parts []blobstore.ObjectPart, after, limit int) {
	start := min(after, len(parts))
	end := min(start+limit, len(parts))
	w.Open("ObjectParts")
	w.Int("PartsCount", int64(len(parts)))
	w.Int("PartNumberMarker", int64(after))
	w.Int("NextPartNumberMarker", int64(end))
	w.Int("MaxParts", int64(limit))
	w.Bool("IsTruncated", end < len(parts))
	for i := start; i < end; i++ {
		w.Open("Part")
		w.Int("PartNumber", int64(i+1))
		w.Int("Size", parts[i].Length)
		w.Checksum(parts[i].Checksum)
		w.Close("Part")
	}
	w.Close("ObjectParts")
}
