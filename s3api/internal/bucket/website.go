package bucket

import (
	"cmp"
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
	IndexDocument         *struct{ Suffix string }
	ErrorDocument         *struct{ Key string }
	RedirectAllRequestsTo *struct{ HostName, Protocol string }
	RoutingRules          []routingRule `xml:"RoutingRules>RoutingRule"`
}

func (d websiteDocument) website() (site *website.Config, err error) {
	if d.RedirectAllRequestsTo != nil {
		return d.redirectAll()
	}
	site = &website.Config{}
	if d.IndexDocument != nil {
		site.IndexDocument = d.IndexDocument.Suffix
	}
	if d.ErrorDocument != nil {
		site.ErrorDocument = d.ErrorDocument.Key
	}
	switch {
	case site.IndexDocument == "" || strings.Contains(site.IndexDocument, "/"):
		return nil, s3err.Argument("IndexDocument", site.IndexDocument,
			"The index document's Suffix must be a name without a slash, such as index.html.")
	case d.ErrorDocument != nil && site.ErrorDocument == "":
		return nil, s3err.Argument("ErrorDocument", "", "The error document's Key must not be empty.")
	}
	if site.Rules, err = parseRoutingRules(d.RoutingRules); err != nil {
		return nil, err
	}
	return site, cmp.Or(call.CheckKey(site.IndexDocument), call.CheckKey(site.ErrorDocument))
}

func (d websiteDocument) redirectAll() (*website.Config, error) {
	to := website.Redirect{Host: d.RedirectAllRequestsTo.HostName, Protocol: d.RedirectAllRequestsTo.Protocol}
	switch {
	case d.IndexDocument != nil || d.ErrorDocument != nil || len(d.RoutingRules) > 0:
		return nil, s3err.Argument("RedirectAllRequestsTo", to.Host, "RedirectAllRequestsTo cannot be combined with other website settings.")
	case to.Host == "":
		return nil, s3err.Argument("HostName", "", "RedirectAllRequestsTo needs a HostName.")
	}
	return &website.Config{RedirectAll: &to}, checkRedirect(to)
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
	return c.Configure(ctx, call.OK(), func(config *blobstore.BucketConfig) {
		// S3's document has no place for this setting, so it cannot mean to clear it.
		site.SinglePage = config.Website != nil && config.Website.SinglePage
		config.Website = site
	})
}

// DeleteWebsite serves DeleteBucketWebsite.
func DeleteWebsite(ctx context.Context, c *call.Call) (*web.Response, error) {
	return c.Configure(ctx, call.NoContent(), func(config *blobstore.BucketConfig) { config.Website = nil })
}

// GetWebsite serves GetBucketWebsite.
func GetWebsite(_ context.Context, c *call.Call) (*web.Response, error) {
	site := c.Session.Bucket.Config.Website
	if site == nil {
		return nil, s3err.New(s3err.NoSuchWebsiteConfiguration, "The bucket has no website configuration.")
	}
	w := xmlio.NewWriter(websiteRoot)
	if site.RedirectAll != nil {
		writeRedirect(w, "RedirectAllRequestsTo", *site.RedirectAll)
		return w.Response(), nil
	}
	w.Open("IndexDocument")
	w.Text("Suffix", site.IndexDocument)
	w.Close("IndexDocument")
	if site.ErrorDocument != "" {
		w.Open("ErrorDocument")
		w.Text("Key", site.ErrorDocument)
		w.Close("ErrorDocument")
	}
	writeRoutingRules(w, site.Rules)
	return w.Response(), nil
}
