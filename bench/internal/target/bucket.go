package target

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Bucket is a scratch bucket. Its name is random, so that removing it cannot
// take anyone's data along.
type Bucket struct {
	Name   string
	client *s3.Client
}

// NewBucket creates a scratch bucket on the target.
func (t Target) NewBucket(ctx context.Context) (*Bucket, error) {
	b := &Bucket{
		Name: "bench-" + strings.ToLower(rand.Text()),
		client: s3.New(s3.Options{
			BaseEndpoint: aws.String(t.URL.String()),
			Region:       t.Region,
			Credentials:  credentials.StaticCredentialsProvider{Value: t.Credentials},
			UsePathStyle: true,
			// Not every server knows the newer checksums.
			RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		}),
	}
	if _, err := b.client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &b.Name}); err != nil {
		return nil, fmt.Errorf("create a bucket: %w", err)
	}
	return b, nil
}

// Path returns the request path of a key that needs no escaping.
func (b *Bucket) Path(key string) string { return "/" + b.Name + "/" + key }

// Put stores an object.
func (b *Bucket) Put(ctx context.Context, key string, content []byte) error {
	_, err := b.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.Name, Key: &key, Body: bytes.NewReader(content)})
	return err
}

// Page returns the keys and then the prefixes of one page of a listing.
func (b *Bucket) Page(ctx context.Context, after, delimiter string) (names []string, err error) {
	page, err := b.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &b.Name, StartAfter: &after, Delimiter: &delimiter})
	if err != nil {
		return nil, err
	}
	for _, object := range page.Contents {
		names = append(names, aws.ToString(object.Key))
	}
	for _, prefix := range page.CommonPrefixes {
		names = append(names, aws.ToString(prefix.Prefix))
	}
	return names, nil
}

// Remove deletes the bucket and all that is in it.
func (b *Bucket) Remove(ctx context.Context) error {
	err := b.empty(ctx)
	if err == nil {
		_, err = b.client.DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: &b.Name})
	}
	if err != nil {
		return fmt.Errorf("remove bucket %s: %w", b.Name, err)
	}
	return nil
}

func (b *Bucket) empty(ctx context.Context) error {
	for pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{Bucket: &b.Name}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil || len(page.Contents) == 0 {
			return err
		}
		batch := &types.Delete{Quiet: aws.Bool(true)}
		for _, object := range page.Contents {
			batch.Objects = append(batch.Objects, types.ObjectIdentifier{Key: object.Key})
		}
		if _, err := b.client.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: &b.Name, Delete: batch}, withContentMD5); err != nil {
			return err
		}
	}
	return nil
}

// withContentMD5 adds the checksum that older servers demand of a batch delete.
func withContentMD5(o *s3.Options) {
	o.APIOptions = append(o.APIOptions, smithyhttp.AddContentChecksumMiddleware)
}
