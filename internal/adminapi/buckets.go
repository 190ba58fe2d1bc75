package adminapi

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// NewBucket asks for a private bucket that the caller owns.
type NewBucket struct {
	Name string `json:"name"`
}

// Versioning says whether a bucket keeps what is overwritten or deleted from now on.
type Versioning struct {
	Enabled *bool `json:"enabled"` // required
}

// Bucket is a bucket and its settings.
type Bucket struct {
	Name         string    `json:"name"`
	Owner        string    `json:"owner"`
	Created      time.Time `json:"created"`
	Public       bool      `json:"public"`
	PublicPolicy bool      `json:"public_policy,omitempty"` // its policy grants something to anyone
	Blocked      bool      `json:"blocked,omitempty"`       // its public access block overrides both
	Website      bool      `json:"website"`                 // it has a website configuration
	SinglePage   bool      `json:"single_page,omitempty"`
	URL          string    `json:"url"` // of the bucket as a site
	Script       string    `json:"script,omitempty"`
	Anonymous    bool      `json:"anonymous,omitempty"`
	Versioning   string    `json:"versioning,omitempty"` // "enabled" or "suspended"
}

// Visibility says whether anyone may read a bucket's objects.
type Visibility struct {
	Public *bool `json:"public"` // required
}

// Attachment puts a script in front of a bucket.
type Attachment struct {
	Script    string `json:"script"`
	Anonymous bool   `json:"anonymous,omitempty"` // it also gets unsigned requests that would be refused
}

func bucketPath(name, rest string) string { return "/buckets/" + url.PathEscape(name) + rest }

// Buckets returns every bucket, by name.
func (c *Client) Buckets(ctx context.Context) ([]Bucket, error) {
	return call[[]Bucket](ctx, c, http.MethodGet, "/buckets", nil)
}

// SetPublic lets anyone read a bucket's objects, or stops that.
func (c *Client) SetPublic(ctx context.Context, bucket string, public bool) (Bucket, error) {
	return call[Bucket](ctx, c, http.MethodPut, bucketPath(bucket, "/public"), Visibility{Public: &public})
}

// Attach puts a script in front of a bucket, in place of any that was there.
func (c *Client) Attach(ctx context.Context, bucket string, a Attachment) (Bucket, error) {
	return call[Bucket](ctx, c, http.MethodPut, bucketPath(bucket, "/script"), a)
}

// Detach leaves a bucket without a script. If one is named, it must be that one.
func (c *Client) Detach(ctx context.Context, bucket, script string) (Bucket, error) {
	return call[Bucket](ctx, c, http.MethodDelete, bucketPath(bucket, "/script?script="+url.QueryEscape(script)), nil)
}
