package cloudflare

import (
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

func (a *API) objectRoutes() []route {
	const path = bucketsPath + "/*/objects"
	return []route{
		{http.MethodGet, path, a.admitted("ListObjectsV2", access.ListBucket, usage.ClassA, listObjects)},
		{http.MethodGet, path + "/**", a.admitted("GetObject", access.GetObject, usage.ClassB, getObject)},
		{http.MethodHead, path + "/**", a.admitted("HeadObject", access.GetObject, usage.ClassB, getObject)},
		{http.MethodPut, path + "/**", a.admitted("PutObject", access.PutObject, usage.ClassA, putObject)},
		{http.MethodDelete, path + "/**", a.admitted("DeleteObject", access.DeleteObject, usage.Free, deleteObject)},
	}
}

// withoutToken returns the request as a bucket's script may see it. Scripts are
// shown bearer tokens, but this one is the caller's secret key.
func (c call) withoutToken() *web.Request {
	r := *c.Request
	r.Header = slices.Clone(r.Header)
	r.Header.Delete("authorization")
	return &r
}

type object struct {
	Key          string    `json:"key"`
	Size         int64     `json:"size"`
	ETag         string    `json:"etag"`
	Modified     time.Time `json:"last_modified"`
	StorageClass string    `json:"storage_class"`
}

func listObjects(ctx context.Context, c call, s *pipeline.Session) (any, error) {
	size, err := c.number("per_page", defaultPerPage, pipeline.MaxListKeys)
	if err != nil {
		return nil, err
	}
	after, err := base64.RawURLEncoding.DecodeString(c.query.Get("cursor"))
	if err != nil {
		return nil, refuse(http.StatusBadRequest, codeParameter, "the cursor is not one that a listing gave")
	}
	options := blobstore.ListOptions{
		Prefix: c.query.Get("prefix"), Delimiter: c.query.Get("delimiter"), After: max(string(after), c.query.Get("start_after")), Limit: size,
	}
	return s.List(ctx, options, func(listing *blobstore.Listing) (*web.Response, error) {
		list := make([]object, len(listing.Objects))
		for i, o := range listing.Objects {
			list[i] = object{Key: o.Key, Size: o.Size, ETag: o.ETag, Modified: o.Modified.UTC(), StorageClass: storageClass}
		}
		info := map[string]any{"per_page": size, "is_truncated": listing.Truncated, "delimited": append([]string{}, listing.Prefixes...)}
		if listing.Truncated {
			info["cursor"] = base64.RawURLEncoding.EncodeToString([]byte(listing.Next))
		}
		return success(page{list, info}), nil
	})
}

func getObject(ctx context.Context, c call, s *pipeline.Session) (any, error) {
	return s.Get(ctx, pipeline.ReadOf(c.Request))
}

func putObject(ctx context.Context, c call, s *pipeline.Session) (any, error) {
	if err := checkStorageClass(c.Header.Get("cf-r2-storage-class")); err != nil {
		return nil, err
	}
	write, err := pipeline.WriteOf(c.Header)
	if err != nil {
		return nil, err
	}
	written, err := s.Put(ctx, blobstore.Content{Body: c.Body, Size: c.Length}, write)
	if err != nil {
		return nil, err
	}
	return outcome(written, map[string]string{
		"key": c.names[1], "etag": strings.Trim(written.Header.Get("etag"), `"`), "storage_class": storageClass,
	})
}

func deleteObject(ctx context.Context, c call, s *pipeline.Session) (any, error) {
	deleted, err := s.Delete(ctx, pipeline.ConditionsOf(c.Header))
	if err != nil {
		return nil, err
	}
	return outcome(deleted, map[string]string{"key": c.names[1]})
}

// outcome puts result in place of the response to a change, unless a script
// redirected the caller, which must not pass for success.
func outcome(response *web.Response, result any) (any, error) {
	if response.Status >= http.StatusMultipleChoices {
		return response, nil
	}
	return result, response.Close()
}
