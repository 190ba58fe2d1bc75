// Package bucket serves the operations on buckets and their configuration.
package bucket

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// region is what a bucket reports. Requests may be signed for any region.
const region = "us-east-1"

const maxBucketsPage = 10_000

// Head serves HeadBucket.
func Head(context.Context, *call.Call) (*web.Response, error) {
	return call.OK(web.Field{Name: "x-amz-bucket-region", Value: region}), nil
}

// Location serves GetBucketLocation. An empty constraint means us-east-1.
func Location(context.Context, *call.Call) (*web.Response, error) {
	return xmlio.NewWriter("LocationConstraint").Response(), nil
}

// Delete serves DeleteBucket.
func Delete(ctx context.Context, c *call.Call) (*web.Response, error) {
	if err := c.Session.Store().DeleteBucket(ctx, c.Session.Bucket); err != nil {
		return nil, err
	}
	return call.NoContent(), nil
}

// List serves ListBuckets. Its continuation token is the last name given.
func List(ctx context.Context, c *call.Call) (*web.Response, error) {
	limit, err := c.Count("max-buckets", maxBucketsPage)
	if err != nil || limit < 1 || limit > maxBucketsPage {
		return nil, s3err.Argument("max-buckets", c.Params.Get("max-buckets"), "max-buckets must be from 1 to 10000.")
	}
	all, err := c.Session.Buckets(ctx)
	if err != nil {
		return nil, err
	}
	prefix, after := c.Params.Get("prefix"), c.Params.Get("continuation-token")
	elsewhere := cmp.Or(c.Params.Get("bucket-region"), region) != region
	page := slices.DeleteFunc(all, func(b *blobstore.Bucket) bool {
		return elsewhere || b.Name <= after || !strings.HasPrefix(b.Name, prefix)
	})

	w := xmlio.NewWriter("ListAllMyBucketsResult")
	w.User("Owner", c.Caller.User)
	w.Optional("Prefix", prefix)
	if len(page) > limit {
		page = page[:limit]
		w.Text("ContinuationToken", page[limit-1].Name)
	}
	w.Open("Buckets")
	for _, b := range page {
		w.Open("Bucket")
		w.Text("Name", b.Name)
		w.Time("CreationDate", b.Created)
		w.Text("BucketRegion", region)
		w.Close("Bucket")
	}
	w.Close("Buckets")
	return w.Response(), nil
}
