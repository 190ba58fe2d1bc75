package adminapi

import (
	"context"
	"net/http"
	"net/url"
)

// Fallback says whether a site answers a missing page with its top index document.
type Fallback struct {
	SinglePage *bool `json:"single_page"` // required
}

// Site is how a bucket's address serves its objects as pages.
type Site struct {
	Enabled       *bool  `json:"enabled"` // required
	IndexDocument string `json:"index_document,omitempty"`
	ErrorDocument string `json:"error_document,omitempty"`
	SinglePage    bool   `json:"single_page,omitempty"`
	Redirects     bool   `json:"redirects,omitempty"` // in an answer: it has some, set through S3
}

// Destination is what a custom domain serves: a bucket or a script.
type Destination struct {
	Bucket string `json:"bucket,omitempty"`
	Script string `json:"script,omitempty"`
}

// Domain is a custom domain.
type Domain struct {
	Host string `json:"host"`
	Destination
	URL string `json:"url"`
}

// SetSinglePage makes a site a single-page app, or an ordinary one.
func (c *Client) SetSinglePage(ctx context.Context, bucket string, on bool) (Bucket, error) {
	return call[Bucket](ctx, c, http.MethodPut, bucketPath(bucket, "/fallback"), Fallback{SinglePage: &on})
}

// Domains returns every custom domain, by host.
func (c *Client) Domains(ctx context.Context) ([]Domain, error) {
	return call[[]Domain](ctx, c, http.MethodGet, "/domains", nil)
}

// AssignDomain makes a host serve something, in place of what it served before.
func (c *Client) AssignDomain(ctx context.Context, host string, to Destination) (Domain, error) {
	return call[Domain](ctx, c, http.MethodPut, "/domains/"+url.PathEscape(host), to)
}

// RemoveDomain removes a custom domain, and returns what it was.
func (c *Client) RemoveDomain(ctx context.Context, host string) (Domain, error) {
	return call[Domain](ctx, c, http.MethodDelete, "/domains/"+url.PathEscape(host), nil)
}
