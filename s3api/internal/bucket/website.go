package bucket

import (
	"context"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/website"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const websiteRoot = "WebsiteConfiguration"

type websiteDocument struct {
	IndexDocument         struct{ Suffix string }
	ErrorDocument         *struct{ Key string }
	RedirectAllRequestsTo *struct{}
	RoutingRules          []struct{} `xml:"RoutingRules>RoutingRule"`
}

func (d websiteDocument) website() (*website.Config, error) {
	site := &website.Config{IndexDocument: d.IndexDocument.Suffix}
	if d.ErrorDocument != nil {
		site.ErrorDocument = d.ErrorDocument.Key
	}
	switch {
	case d.RedirectAllRequestsTo != nil || len(d.RoutingRules) > 0:
		return nil, s3err.Unsupported("website redirects and routing rules")
	case site.IndexDocument == "" || strings.Contains(site.IndexDocument, "/"):
		return nil, s3err.Argument("IndexDocument", site.IndexDocument,
			"The index document's Suffix must be a name without a slash, such as index.html.")
	case d.ErrorDocument != nil && site.ErrorDocument == "":
		return nil, s3err.Argument("ErrorDocument", "", "The error document's Key must not be empty.")
	}
	if err := call.CheckKey(site.IndexDocument); err != nil {
		return nil, err
	}
	return site, call.CheckKey(site.ErrorDocument)
}

// PutWebsite serves PutBucketWebsite.
func PutWebsite(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document websiteDocument
	if err := c.ReadXML(websiteRoot, call.MaxSettingsBytes, &document); err != nil {
		return nil, err
	}
	site, err := document.website()
	if err != nil {
		return nil, err
	}
	if err := setWebsite(ctx, c, site); err != nil {
		return nil, err
	}
	return call.OK(), nil
}

// DeleteWebsite serves DeleteBucketWebsite.
func DeleteWebsite(ctx context.Context, c *call.Call) (*web.Response, error) {
	if err := setWebsite(ctx, c, nil); err != nil {
		return nil, err
	}
	return call.NoContent(), nil
}

func setWebsite(ctx context.Context, c *call.Call, site *website.Config) error {
	return c.Session.Store().Configure(ctx, c.Session.Bucket, func(config *blobstore.BucketConfig) error {
		config.Website = site
		return nil
	})
}

// GetWebsite serves GetBucketWebsite.
func GetWebsite(_ context.Context, c *call.Call) (*web.Response, error) {
	site := c.Session.Bucket.Config.Website
	if site == nil {
		return nil, s3err.New(s3err.NoSuchWebsiteConfiguration, "The bucket has no website configuration.")
	}
	w := xmlio.NewWriter(websiteRoot)
	w.Open("IndexDocument")
	w.Text("Suffix", site.IndexDocument)
	w.Close("IndexDocument")
	if site.ErrorDocument != "" {
		w.Open("ErrorDocument")
		w.Text("Key", site.ErrorDocument)
		w.Close("ErrorDocument")
	}
	return w.Response(), nil
}
