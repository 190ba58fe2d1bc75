package s3client

import (
	"context"
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Tag is one of an object's labels.
type Tag struct{ Key, Value string }

// Tags returns an object's tags. Not every service counts them in its answer to
// HEAD, so one is asked about each object until it has shown that it does count
// them, or that it has none to give.
func (b *Bucket) Tags(ctx context.Context, o *Object) ([]Tag, error) {
	if o.tagged {
		b.trustTagCount.Store(true)
	} else if b.trustTagCount.Load() {
		return nil, nil
	}
	result, err := b.api.GetObjectTagging(ctx, &s3.GetObjectTaggingInput{Bucket: &b.name, Key: &o.Key})
	if answer := answerTo(err); answer != nil && !o.tagged {
		switch answer.StatusCode {
		case http.StatusNotImplemented, http.StatusMethodNotAllowed:
			b.trustTagCount.Store(true)
			return nil, nil
		case http.StatusUnauthorized, http.StatusForbidden:
			b.tagsRefused.Store(true)
			return nil, nil
		case http.StatusBadRequest, http.StatusNotFound:
			return nil, nil // if the object is gone, reading it will tell
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read the tags: %w", explain(err))
	}
	tags := make([]Tag, len(result.TagSet))
	for i, tag := range result.TagSet {
		tags[i] = Tag{aws.ToString(tag.Key), aws.ToString(tag.Value)}
	}
	return tags, nil
}

// TagsRefused reports whether Tags has ever returned none for want of the right to look.
func (b *Bucket) TagsRefused() bool { return b.tagsRefused.Load() }
