// Package bucket serves the operations on buckets and their configuration.
package bucket

import (
	"context"
	"errors"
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

// Create serves CreateBucket. As in us-east-1, creating one's own bucket again
// succeeds and changes nothing.
func Create(ctx context.Context, c *call.Call) (*web.Response, error) {
	if err := checkConfiguration(c); err != nil {
		return nil, err
	}
	err := c.Session.CreateBucket(ctx, blobstore.BucketConfig{})
	if errors.Is(err, blobstore.ErrBucketExists) {
		if b, findErr := c.Session.Store().Bucket(ctx, c.Bucket); findErr == nil && b.Owner == c.Caller.User {
			err = nil
		}
	}
	if err != nil {
		return nil, err
	}
	return call.OK(web.Field{Name: "location", Value: "/" + c.Bucket}), nil
}

// checkConfiguration accepts any location, since there is only one.
func checkConfiguration(c *call.Call) error {
	if c.Length == 0 {
		return nil
	}
	var configuration struct {
		Bucket *struct{}
		Tags   []struct{} `xml:"Tags>Tag"`
	}
	switch err := c.ReadXML("CreateBucketConfiguration", call.MaxSettingsBytes, &configuration); {
	case err != nil:
		return err
	case configuration.Bucket != nil:
		return s3err.Unsupported("directory buckets")
	case len(configuration.Tags) > 0:
		return s3err.Unsupported("bucket tags")
	default:
		return nil
	}
}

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
	limit, err := c.Count("max-buckets", 0)
	if err != nil {
		return nil, err
	}
	all, err := c.Session.Buckets(ctx)
	if err != nil {
		return nil, err
	}
	prefix, after := c.Params.Get("prefix"), c.Params.Get("continuation-token")
	page := slices.DeleteFunc(slices.Clone(all), func(b *blobstore.Bucket) bool {
		return b.Name <= after || !strings.HasPrefix(b.Name, prefix)
	})

	w := xmlio.NewWriter("ListAllMyBucketsResult")
	w.User("Owner", c.Caller.User)
	w.Optional("Prefix", prefix)
	if limit > 0 && len(page) > limit {
		page = page[:limit]
		w.Text("ContinuationToken", page[limit-1].Name)
	}
	w.Open("Buckets")
	for _, b := range page {
		w.Open("Bucket")
		w.Text("Name", b.Name)
		w.Time("CreationDate", b.Created)
		w.Close("Bucket")
	}
	w.Close("Buckets")
	return w.Response(), nil
}
