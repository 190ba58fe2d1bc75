package s3client

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// Entry is an object as a listing shows it.
type Entry struct {
	Key  string
	Size int64
	ETag string // without quotes
}

// Probe checks that the bucket at l can be listed, and returns l with the region
// that the service says the bucket is in.
func Probe(ctx context.Context, l Location) (Location, error) {
	err := probe(ctx, l)
	if answer := answerTo(err); answer != nil {
		if region := answer.Header.Get("x-amz-bucket-region"); region != "" && region != l.Region {
			l.Region = region
			err = probe(ctx, l)
		}
	}
	switch err = explain(err); {
	case err != nil && strings.HasSuffix(strings.TrimSuffix(l.Endpoint, "/"), "/"+l.Bucket):
		return l, fmt.Errorf("list %s: %w: give the service's own URL as the endpoint, without the bucket", l, err)
	case err != nil:
		return l, fmt.Errorf("list %s: %w", l, err)
	}
	return l, nil
}

func probe(ctx context.Context, l Location) error {
	b, err := Open(l)
	if err != nil {
		return err
	}
	defer b.Close()
	first := b.listing(l.Prefix)
	first.MaxKeys = aws.Int32(1)
	page, err := b.api.ListObjectsV2(ctx, first)
	if err == nil && page.Name == nil && page.IsTruncated == nil && len(page.Contents) == 0 {
		return errors.New("the answer is not an S3 listing: check the endpoint's port")
	}
	return err
}

// listing asks for encoded keys, since XML cannot carry every character.
func (b *Bucket) listing(prefix string) *s3.ListObjectsV2Input {
	return &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &prefix, EncodingType: types.EncodingTypeUrl}
}

// Walk calls visit with each object under prefix, in order, until it fails.
func (b *Bucket) Walk(ctx context.Context, prefix string, visit func(Entry) error) error {
	pages := s3.NewListObjectsV2Paginator(b.api, b.listing(prefix), func(o *s3.ListObjectsV2PaginatorOptions) { o.StopOnDuplicateToken = true })
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return fmt.Errorf("list the objects: %w", explain(err))
		}
		if aws.ToBool(page.IsTruncated) && !pages.HasMorePages() {
			return errors.New("list the objects: the service cut its listing short, and gave no way to go on")
		}
		for _, o := range page.Contents {
			entry := Entry{Key: aws.ToString(o.Key), Size: aws.ToInt64(o.Size), ETag: unquote(o.ETag)}
			if page.EncodingType == types.EncodingTypeUrl {
				if entry.Key, err = url.QueryUnescape(entry.Key); err != nil {
					return fmt.Errorf("list the objects: %w", err)
				}
			}
			if err := visit(entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// Lists reports whether a listing shows key, whatever a request for the object says.
func (b *Bucket) Lists(ctx context.Context, key string) (listed bool, _ error) {
	enough := errors.New("a key sorts before all that it is a prefix of")
	err := b.Walk(ctx, key, func(first Entry) error {
		listed = first.Key == key
		return enough
	})
	if errors.Is(err, enough) {
		err = nil
	}
	return listed, err
}

func unquote(etag *string) string { return strings.Trim(aws.ToString(etag), `"`) }
