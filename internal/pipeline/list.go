package pipeline

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
)

// MaxListKeys is the most keys and prefixes on a page that a script asks for.
const MaxListKeys = 1000

// Render turns a page of a listing into a protocol's response.
type Render func(*blobstore.Listing) (*web.Response, error)

// lister answers with the page that options select.
type lister func(context.Context, blobstore.ListOptions) (*web.Response, error)

// List returns one page of the bucket's keys. It takes a Render because a
// script sees, and may change, the response that the caller would get.
func (s *Session) List(ctx context.Context, options blobstore.ListOptions, render Render) (*web.Response, error) {
	return s.list(ctx, options, func(ctx context.Context, o blobstore.ListOptions) (*web.Response, error) {
		page, err := s.Store().List(ctx, s.Bucket, o)
		if err != nil {
			return nil, err
		}
		return render(page)
	})
}

// ListVersions is List for versions and delete markers. With an afterVersion, it
// starts among the versions of options.After.
func (s *Session) ListVersions(ctx context.Context, options blobstore.ListOptions, afterVersion string,
	render func(*blobstore.VersionListing) (*web.Response, error),
) (*web.Response, error) {
	return s.list(ctx, options, func(ctx context.Context, o blobstore.ListOptions) (*web.Response, error) {
		after := afterVersion
		if o.After == "" { // a script took the key away
			after = ""
		}
		page, err := s.Store().ListVersions(ctx, s.Bucket, o, after)
		if err != nil {
			return nil, err
		}
		return render(page)
	})
}

func (s *Session) list(ctx context.Context, options blobstore.ListOptions, stored lister) (*web.Response, error) {
	if !s.scripted() {
		return stored(ctx, options)
	}
	x := s.newExchange(http.MethodGet)
	x.request.Query = listQuery(x.request.Query, options)
	x.lister = stored
	return x.runToEnd(ctx)
}

// listQuery spells the options one way, whichever version of the listing was
// called and however it repeated or escaped them, so that a script reads the
// very values that the store will use.
func listQuery(query string, o blobstore.ListOptions) string {
	values, _ := url.ParseQuery(query) // what is malformed is left out
	values.Del("marker")
	values.Del("key-marker")
	values.Del("continuation-token")
	values.Set("max-keys", strconv.Itoa(o.Limit))
	for name, value := range map[string]string{"prefix": o.Prefix, "delimiter": o.Delimiter, "start-after": o.After} {
		if values.Del(name); value != "" {
			values.Set(name, value)
		}
	}
	return values.Encode()
}

// listOptionsOf is the inverse of listQuery.
func listOptionsOf(query string) (blobstore.ListOptions, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return blobstore.ListOptions{}, fmt.Errorf("%w: %w", ErrInvalidArgument, err)
	}
	limit := MaxListKeys
	if values.Has("max-keys") {
		if limit, err = strconv.Atoi(values.Get("max-keys")); err != nil || limit < 0 {
			return blobstore.ListOptions{}, fmt.Errorf("%w: max-keys must be a whole number", ErrInvalidArgument)
		}
	}
	return blobstore.ListOptions{
		Prefix: values.Get("prefix"), Delimiter: values.Get("delimiter"), After: values.Get("start-after"),
		Limit: min(limit, MaxListKeys),
	}, nil
}
