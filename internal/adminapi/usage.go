package adminapi

import (
	"context"
	"net/http"
	"net/url"

	"github.com/ledgestore/ledge/internal/price"
	"github.com/ledgestore/ledge/internal/usage"
)

// Usage is a month's use, in all and by bucket.
type Usage = usage.Report

// Quota is a bucket's limits, where zero is none, beside what it holds.
type Quota struct {
	Bucket      string `json:"bucket"`
	MaxBytes    int64  `json:"max_bytes"`
	MaxObjects  int64  `json:"max_objects"`
	StoredBytes int64  `json:"stored_bytes"`
	Objects     int64  `json:"objects"`
}

// QuotaChange sets the limits that it gives, and leaves the other.
type QuotaChange struct {
	MaxBytes   *int64 `json:"max_bytes,omitempty"`
	MaxObjects *int64 `json:"max_objects,omitempty"`
}

// Usage reports on a bucket and a month (YYYY-MM). Empty means every bucket, and this month.
func (c *Client) Usage(ctx context.Context, bucket, month string) (Usage, error) {
	return call[Usage](ctx, c, http.MethodGet, "/usage?"+url.Values{"bucket": {bucket}, "month": {month}}.Encode(), nil)
}

// DailyUsage is Usage with the days of each line.
func (c *Client) DailyUsage(ctx context.Context, bucket, month string) (Usage, error) {
	return call[Usage](ctx, c, http.MethodGet, "/usage?"+url.Values{"bucket": {bucket}, "month": {month}, "daily": {"true"}}.Encode(), nil)
}

// Prices returns the prices that statements use.
func (c *Client) Prices(ctx context.Context) (price.Book, error) {
	return call[price.Book](ctx, c, http.MethodGet, "/prices", nil)
}

// Quota returns a bucket's quota.
func (c *Client) Quota(ctx context.Context, bucket string) (Quota, error) {
	return call[Quota](ctx, c, http.MethodGet, bucketPath(bucket, "/quota"), nil)
}

// SetQuota changes a bucket's quota.
func (c *Client) SetQuota(ctx context.Context, bucket string, change QuotaChange) (Quota, error) {
	return call[Quota](ctx, c, http.MethodPut, bucketPath(bucket, "/quota"), change)
}
