// Package listing serves the listings of a bucket's objects, versions and open uploads.
package listing

import (
	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/uri"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// page is what every listing is asked: which keys, how many, and how spelled.
type page struct {
	blobstore.ListOptions

	encoding string // "url" or ""
}

func pageOf(c *call.Call, limitParam, afterParam string) (page, error) {
	limit, err := c.Count(limitParam, call.MaxPage)
	if err != nil {
		return page{}, err
	}
	p := page{
		ListOptions: blobstore.ListOptions{
			Prefix:    c.Params.Get("prefix"),
			Delimiter: c.Params.Get("delimiter"),
			After:     c.Params.Get(afterParam),
			Limit:     min(limit, call.MaxPage),
		},
		encoding: c.Params.Get("encoding-type"),
	}
	if p.encoding != "" && p.encoding != "url" {
		return page{}, s3err.Argument("encoding-type", p.encoding, "The only encoding-type is url.")
	}
	return p, nil
}

// spell returns a key, or part of one, as the client asked to have it.
func (p page) spell(key string) string {
	if p.encoding == "" {
		return key
	}
	return uri.EscapeListed(key)
}

// describe echoes the request.
func (p page) describe(w *xmlio.Writer, limitElement string, truncated bool) {
	w.Text("Prefix", p.spell(p.Prefix))
	w.Optional("Delimiter", p.spell(p.Delimiter))
	w.Int(limitElement, int64(p.Limit))
	w.Optional("EncodingType", p.encoding)
	w.Bool("IsTruncated", truncated)
}

func (p page) writePrefixes(w *xmlio.Writer, prefixes []string) {
	for _, prefix := range prefixes {
		w.Open("CommonPrefixes")
		w.Text("Prefix", p.spell(prefix))
		w.Close("CommonPrefixes")
	}
}
