package admin

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

// A key goes in the query, where browsers and proxies leave ".." and "//" alone.
func (a *API) objectRoutes() []route {
	return []route{
		{http.MethodGet, "/buckets/*/objects", anyKey, a.listObjects},
		{http.MethodGet, "/buckets/*/versions", anyKey, a.listObjectVersions},
		{http.MethodGet, "/buckets/*/object", anyKey, a.onObject("GetObject", access.GetObject, usage.ClassB, getObject)},
		{http.MethodPut, "/buckets/*/object", anyKey, a.onObject("PutObject", access.PutObject, usage.ClassA, putObject)},
		{http.MethodDelete, "/buckets/*/object", anyKey, a.onObject("DeleteObject", access.DeleteObject, usage.Free, deleteObject)},
		{http.MethodGet, "/buckets/*/object/info", anyKey, a.onObject("HeadObject", access.GetObject, usage.ClassB, describeObject)},
		{http.MethodPost, "/buckets/*/object/share", anyKey, a.onObject("HeadObject", access.GetObject, usage.ClassB, a.share)},
		{http.MethodPost, "/buckets/*/object/restore", anyKey, a.restoreVersion},
	}
}

// onObject serves an S3 operation on the key and version that the query names.
func (a *API) onObject(name string, action access.Action, class usage.Class, handle sessionHandler) handler {
	return func(ctx context.Context, c call) (any, error) {
		key, version := c.query.Get("key"), c.query.Get("version")
		query := url.Values{}
		switch {
		case key == "":
			return nil, refuse(http.StatusBadRequest, `the query needs "key"`)
		case version != "" && action == access.PutObject:
			return nil, refuse(http.StatusBadRequest, "a version cannot be overwritten")
		case version != "":
			if err := blobstore.CheckVersion(version); err != nil {
				return nil, err
			}
			query.Set("versionId", version)
		}
		wish := c.wish(pipeline.Operation{Name: name, Action: action, Class: class}, c.names[0], query)
		wish.Key, wish.Version = key, version
		return a.perform(ctx, c, wish, handle)
	}
}

// getObject never sends the stored type, so that no stored page is one here.
func getObject(ctx context.Context, c call, s *pipeline.Session) (any, error) {
	response, err := direct(s.Get(ctx, pipeline.ReadOf(c.Request)))
	if err != nil {
		return nil, err
	}
	inert(response, bytesType).Header.Add("content-disposition", "attachment")
	return response, nil
}

func putObject(ctx context.Context, c call, s *pipeline.Session) (any, error) {
	for _, field := range c.Header {
		if !uploadHonours(field.Name) {
			return nil, refuse(http.StatusBadRequest, "an upload here does not take the header %.80q: use the S3 port", field.Name)
		}
	}
	write, err := pipeline.WriteOf(c.Header)
	if err != nil {
		return nil, err
	}
	if guess := web.TypeByExtension(c.query.Get("key")); guess != "" && c.Header.Get("content-type") == "" {
		write.Header.Set("content-type", guess)
	}
	return c.changed(s.Put(ctx, blobstore.Content{Body: c.Body, Size: c.Length}, write))
}

// uploadHonours is false for what only the S3 port acts on. Ignored, a checksum
// would pass unchecked, and a copy or an append would replace the object with the body.
func uploadHonours(header string) bool {
	name, amz := strings.CutPrefix(header, "x-amz-")
	if !amz {
		return name != "content-md5" && name != "content-range"
	}
	families := []string{"meta-", "tagging", "acl", "grant-", "object-lock-", "server-side-encryption", "website-redirect-location", "expected-bucket-owner"}
	return slices.ContainsFunc(families, func(family string) bool { return strings.HasPrefix(name, family) })
}

func deleteObject(ctx context.Context, c call, s *pipeline.Session) (any, error) {
	return c.changed(s.Delete(ctx, pipeline.ConditionsOf(c.Header)))
}

func (c call) changed(response *web.Response, err error) (any, error) {
	if response, err = direct(response, err); err != nil {
		return nil, err
	}
	etag, _ := web.ParseETag(response.Header.Get("etag"))
	return adminapi.Changed{Key: c.query.Get("key"), ETag: etag, Version: response.Header.Get("x-amz-version-id")}, response.Close()
}

func describeObject(ctx context.Context, c call, s *pipeline.Session) (any, error) {
	d, err := s.Describe(ctx, nil, false)
	if err != nil {
		return nil, err
	}
	o := adminapi.Object{
		Key: c.query.Get("key"), Size: d.Size, Version: d.Header.Get("x-amz-version-id"),
		ContentType: cmp.Or(d.Header.Get("content-type"), bytesType), Metadata: map[string]string{},
	}
	o.ETag, _ = web.ParseETag(d.Header.Get("etag"))
	o.Modified, _ = http.ParseTime(d.Header.Get("last-modified")) // a script may give none
	for _, field := range d.Header {
		if name, ok := strings.CutPrefix(field.Name, "x-amz-meta-"); ok {
			o.Metadata[name] = field.Value
		}
	}
	return o, nil
}

// restoreVersion copies a version over its own key. S3's copy drops encryption
// unless it is asked for again, so the version is looked at first.
func (a *API) restoreVersion(ctx context.Context, c call) (any, error) {
	source := pipeline.Source{Bucket: c.names[0], Key: c.query.Get("key"), Version: c.query.Get("version")}
	if source.Version == "" {
		return nil, refuse(http.StatusBadRequest, `the query needs "version"`)
	}
	var options pipeline.CopyOptions
	inspect := func(ctx context.Context, _ call, s *pipeline.Session) (any, error) {
		d, err := s.Describe(ctx, nil, false)
		if d.Header.Has("x-amz-server-side-encryption") {
			options.Encryption.Cipher = blobstore.StoreKey
		}
		return nil, err
	}
	if _, err := a.onObject("HeadObject", access.GetObject, usage.ClassB, inspect)(ctx, c); err != nil {
		return nil, err
	}
	wish := c.wish(pipeline.Operation{Name: "CopyObject", Action: access.PutObject, Class: usage.ClassA}, source.Bucket, nil)
	wish.Key = source.Key
	return a.perform(ctx, c, wish, func(ctx context.Context, _ call, s *pipeline.Session) (any, error) {
		cause := notify.CauseOf(ctx)
		cause.Kind, cause.Key = notify.Copy, source.Key
		copied, err := s.Copy(notify.WithCause(ctx, cause), source, options)
		if err != nil {
			return nil, err
		}
		return adminapi.Changed{Key: source.Key, ETag: copied.ETag, Version: copied.Version}, nil
	})
}
