package admin

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

func (a *API) listObjects(ctx context.Context, c call) (any, error) {
	options, _, err := c.listOptions()
	if err != nil {
		return nil, err
	}
	wish := c.wish(pipeline.Operation{Name: "ListObjectsV2", Action: access.ListBucket, Class: usage.ClassA}, c.names[0], listQuery(options))
	return a.perform(ctx, c, wish, func(ctx context.Context, _ call, s *pipeline.Session) (any, error) {
		return listed(s.List(ctx, options, func(found *blobstore.Listing) (*web.Response, error) {
			page := newListing(found.Prefixes, found.Truncated, found.Next, "")
			for _, o := range found.Objects {
				page.Objects = append(page.Objects, adminapi.Object{Key: o.Key, Size: o.Size, ETag: o.ETag, Modified: o.Modified.UTC()})
			}
			return reply(http.StatusOK, page), nil
		}))
	})
}

func (a *API) listObjectVersions(ctx context.Context, c call) (any, error) {
	options, afterVersion, err := c.listOptions()
	if err != nil {
		return nil, err
	}
	only := c.query.Get("key")
	if only != "" {
		options.Prefix, options.Delimiter = only, ""
	}
	operation := pipeline.Operation{Name: "ListObjectVersions", Action: access.ListBucketVersions, Class: usage.ClassA}
	return a.perform(ctx, c, c.wish(operation, c.names[0], listQuery(options)), func(ctx context.Context, _ call, s *pipeline.Session) (any, error) {
		return listed(s.ListVersions(ctx, options, afterVersion, func(found *blobstore.VersionListing) (*web.Response, error) {
			page := newListing(found.Prefixes, found.Truncated, found.Next, found.NextVersion)
			for _, v := range found.Versions {
				if only != "" && v.Key != only { // a key sorts before all that it is a prefix of
					page.Cursor = ""
					break
				}
				page.Objects = append(page.Objects, adminapi.Object{
					Key: v.Key, Size: v.Size, ETag: v.ETag, Modified: v.Modified.UTC(), Version: v.Version, Latest: v.Latest, DeleteMarker: v.DeleteMarker,
				})
			}
			return reply(http.StatusOK, page), nil
		}))
	})
}

func (c call) listOptions() (_ blobstore.ListOptions, afterVersion string, _ error) {
	limit, err := strconv.Atoi(cmp.Or(c.query.Get("limit"), strconv.Itoa(blobstore.MaxPageSize)))
	if err != nil || limit < 1 || limit > blobstore.MaxPageSize {
		return blobstore.ListOptions{}, "", refuse(http.StatusBadRequest, `"limit" must be from 1 to %d`, blobstore.MaxPageSize)
	}
	cursor, err := base64.RawURLEncoding.DecodeString(c.query.Get("cursor"))
	afterVersion, after, ok := strings.Cut(string(cursor), "/")
	if err != nil || !ok && len(cursor) > 0 {
		return blobstore.ListOptions{}, "", refuse(http.StatusBadRequest, "the cursor is not one that a listing gave")
	}
	return blobstore.ListOptions{Prefix: c.query.Get("prefix"), Delimiter: c.query.Get("delimiter"), After: after, Limit: limit}, afterVersion, nil
}

// listQuery spells options as S3 does, which is how a bucket's policy reads them.
func listQuery(o blobstore.ListOptions) url.Values {
	query := url.Values{"prefix": {o.Prefix}, "max-keys": {strconv.Itoa(o.Limit)}}
	if o.Delimiter != "" {
		query.Set("delimiter", o.Delimiter)
	}
	return query
}

func newListing(prefixes []string, truncated bool, next, nextVersion string) adminapi.Listing {
	page := adminapi.Listing{Objects: []adminapi.Object{}, Prefixes: append([]string{}, prefixes...)}
	if truncated {
		page.Cursor = base64.RawURLEncoding.EncodeToString([]byte(nextVersion + "/" + next))
	}
	return page
}

// listed disarms a listing, which the bucket's script may have replaced with anything.
func listed(response *web.Response, err error) (any, error) {
	if response, err = direct(response, err); err != nil {
		return nil, err
	}
	return inert(response, jsonType), nil
}
