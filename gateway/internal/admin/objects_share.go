package admin

import (
	"context"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/s3client"
)

const maxLinkSeconds = 7 * 24 * 3600 // as for any presigned URL

// share signs with the caller's own key, so a link never outlasts or exceeds its rights.
func (a *API) share(ctx context.Context, c call, s *pipeline.Session) (any, error) {
	var want adminapi.Sharing
	if err := c.decode(&want, maxBodyBytes); err != nil {
		return nil, err
	}
	if want.ExpiresIn < 1 || want.ExpiresIn > maxLinkSeconds {
		return nil, refuse(http.StatusBadRequest, `"expires_in" must be from 1 to %d seconds, which is 7 days`, maxLinkSeconds)
	}
	link := s3client.Link{
		Endpoint: a.Public.EndpointFrom(c.Host), Bucket: s.Bucket.Name, Key: c.query.Get("key"), Query: url.Values{},
		From: time.Now().UTC().Truncate(time.Second), Lifetime: time.Duration(want.ExpiresIn) * time.Second,
	}
	if segments := strings.Split(link.Key, "/"); slices.Contains(segments, ".") || slices.Contains(segments, "..") {
		return nil, refuse(http.StatusBadRequest, `a link cannot spell a key that has "." or ".." as a segment`)
	}
	if _, err := s.Describe(ctx, nil, false); err != nil {
		return nil, err
	}
	if version := c.query.Get("version"); version != "" {
		link.Query.Set("versionId", version)
	}
	if want.Download {
		link.Query.Set("response-content-disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(link.Key)}))
	}
	key, err := a.Keys.Lookup(ctx, c.caller.AccessKey)
	if err != nil {
		return nil, err
	}
	shared := adminapi.Link{Expires: link.From.Add(link.Lifetime)}
	if !key.Expires.IsZero() && key.Expires.Before(shared.Expires) {
		shared.Expires = key.Expires.UTC()
	}
	shared.URL, err = link.Presign(ctx, key.AccessKey, key.Secret)
	return shared, err
}
