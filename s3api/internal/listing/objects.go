package listing

import (
	"context"
	"encoding/base64"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const (
	tokenParam = "continuation-token"

	// entryBytes is a generous guess at one object's XML, so that a page is
	// usually written into one allocation.
	entryBytes = 480
)

// Objects serves ListObjects.
func Objects(ctx context.Context, c *call.Call) (*web.Response, error) {
	p, err := pageOf(c, "max-keys", "marker")
	if err != nil {
		return nil, err
	}
	return c.Session.List(ctx, p.ListOptions, func(l *blobstore.Listing) (*web.Response, error) {
		w := p.start(c.Bucket, l)
		w.Text("Marker", p.spell(p.After))
		if l.Truncated {
			w.Text("NextMarker", p.spell(l.Next))
		}
		return p.finish(w, l, true), nil
	})
}

// ObjectsV2 serves ListObjectsV2. Its token is the key to go on after, in
// base64, so it never expires and the server keeps nothing for it.
func ObjectsV2(ctx context.Context, c *call.Call) (*web.Response, error) {
	if version := c.Params.Get("list-type"); version != "2" {
		return nil, s3err.Argument("list-type", version, "The only list-type is 2.")
	}
	p, err := pageOf(c, "max-keys", "start-after")
	if err != nil {
		return nil, err
	}
	startAfter := p.After
	token, hasToken := c.Params.Lookup(tokenParam)
	if token != "" {
		after, err := base64.RawURLEncoding.DecodeString(token)
		if err != nil {
			return nil, s3err.Argument(tokenParam, token, "The continuation token is not one that this server gave.")
		}
		p.After = string(after)
	}
	return c.Session.List(ctx, p.ListOptions, func(l *blobstore.Listing) (*web.Response, error) {
		w := p.start(c.Bucket, l)
		w.Int("KeyCount", int64(len(l.Objects)+len(l.Prefixes)))
		w.Optional("StartAfter", p.spell(startAfter))
		if hasToken {
			w.Text("ContinuationToken", token)
		}
		if l.Truncated {
			w.Text("NextContinuationToken", base64.RawURLEncoding.EncodeToString([]byte(l.Next)))
		}
		return p.finish(w, l, strings.EqualFold(c.Params.Get("fetch-owner"), "true")), nil
	})
}

func (p page) start(bucket string, l *blobstore.Listing) *xmlio.Writer {
	w := xmlio.NewWriter("ListBucketResult")
	w.Grow(len(l.Objects) * entryBytes)
	w.Text("Name", bucket)
	p.describe(w, "MaxKeys", l.Truncated)
	return w
}

func (p page) finish(w *xmlio.Writer, l *blobstore.Listing, withOwners bool) *web.Response {
	for _, o := range l.Objects {
		w.Open("Contents")
		w.Text("Key", p.spell(o.Key))
		w.Time("LastModified", o.Modified)
		w.Quoted("ETag", o.ETag)
		w.ChecksumKind(o.Algorithm, o.Composite)
		w.Int("Size", o.Size)
		if withOwners {
			w.User("Owner", o.Owner)
		}
		w.Text("StorageClass", call.StorageClass)
		w.Close("Contents")
	}
	p.writePrefixes(w, l.Prefixes)
	return w.Response()
}
