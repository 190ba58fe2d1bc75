package admin

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/website"
)

const defaultIndex = "index.html"

func (a *API) site(ctx context.Context, c call) (any, error) {
	session, err := a.admit(ctx, c, access.GetBucketWebsite, c.names[0])
	if err != nil {
		return nil, err
	}
	return describeSite(session.Bucket.Config.Website), nil
}

// setSite keeps the redirect rules, which only S3 can spell.
func (a *API) setSite(ctx context.Context, c call) (any, error) {
	var want adminapi.Site
	if err := c.decode(&want, maxBodyBytes); err != nil {
		return nil, err
	}
	action := access.PutBucketWebsite
	switch {
	case want.Enabled == nil:
		return nil, refuse(http.StatusBadRequest, `the request body needs "enabled": true or false`)
	case strings.Contains(want.IndexDocument, "/"):
		return nil, refuse(http.StatusBadRequest, "the index document must be a name without a slash, such as %s", defaultIndex)
	case max(len(want.IndexDocument), len(want.ErrorDocument)) > blobstore.MaxKeyBytes:
		return nil, refuse(http.StatusBadRequest, "a document's name may be at most %d bytes", blobstore.MaxKeyBytes)
	case !*want.Enabled:
		action = access.DeleteBucketWebsite
	}
	session, err := a.admit(ctx, c, action, c.names[0])
	if err != nil {
		return nil, err
	}
	var site *website.Config
	_, err = a.reconfigure(ctx, session.Bucket, func(config *blobstore.BucketConfig) error {
		if old := cmp.Or(config.Website, &website.Config{}); *want.Enabled {
			if old.RedirectAll != nil {
				return refuse(http.StatusConflict, "the site redirects every request to %s: turn it off first", old.RedirectAll.Host)
			}
			site = &website.Config{
				IndexDocument: cmp.Or(want.IndexDocument, defaultIndex), ErrorDocument: want.ErrorDocument, SinglePage: want.SinglePage, Rules: old.Rules,
			}
		}
		config.Website = site
		return nil
	})
	return describeSite(site), err
}

func (a *API) setFallback(ctx context.Context, c call) (any, error) {
	var f adminapi.Fallback
	if err := c.decode(&f, maxBodyBytes); err != nil {
		return nil, err
	}
	if f.SinglePage == nil {
		return nil, refuse(http.StatusBadRequest, `the request body needs "single_page": true or false`)
	}
	session, err := a.admit(ctx, c, access.PutBucketWebsite, c.names[0])
	if err != nil {
		return nil, err
	}
	return a.reconfigure(ctx, session.Bucket, func(config *blobstore.BucketConfig) error {
		site := website.Config{IndexDocument: defaultIndex}
		if config.Website != nil {
			site = *config.Website
		} else if !*f.SinglePage {
			return nil
		}
		site.SinglePage, config.Website = *f.SinglePage, &site
		return nil
	})
}

func describeSite(site *website.Config) adminapi.Site {
	if site == nil {
		return adminapi.Site{Enabled: new(false)}
	}
	return adminapi.Site{
		Enabled: new(true), IndexDocument: site.IndexDocument, ErrorDocument: site.ErrorDocument, SinglePage: site.SinglePage,
		Redirects: site.RedirectAll != nil || len(site.Rules) > 0,
	}
}
