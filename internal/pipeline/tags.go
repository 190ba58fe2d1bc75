package pipeline

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ledgestore/ledge/blobstore"
)

// Limits on an object's tags.
const (
	maxTags          = 10
	maxTagKeyChars   = 128
	maxTagValueChars = 256
)

const taggingHeader = "x-amz-tagging"

func parseTags(query string) (tags []blobstore.Tag, err error) {
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" || len(tags) > maxTags {
			continue
		}
		rawKey, rawValue, _ := strings.Cut(pair, "=")
		key, keyErr := url.QueryUnescape(rawKey)
		value, valueErr := url.QueryUnescape(rawValue)
		if keyErr != nil || valueErr != nil {
			return nil, fmt.Errorf("%w: %s must be URL-encoded", ErrInvalidArgument, taggingHeader)
		}
		tags = append(tags, blobstore.Tag{Key: key, Value: value})
	}
	return tags, CheckTags(tags)
}

// FormatTags spells tags as x-amz-tagging does.
func FormatTags(tags []blobstore.Tag) string {
	pairs := make([]string, len(tags))
	for i, tag := range tags {
		pairs[i] = url.QueryEscape(tag.Key) + "=" + url.QueryEscape(tag.Value)
	}
	return strings.Join(pairs, "&")
}

// CheckTags returns ErrInvalidTag unless an object may carry these tags.
func CheckTags(tags []blobstore.Tag) error {
	if len(tags) > maxTags {
		return fmt.Errorf("%w: an object can have at most %d tags", ErrInvalidTag, maxTags)
	}
	for i, tag := range tags {
		switch {
		case !utf8.ValidString(tag.Key) || !utf8.ValidString(tag.Value):
			return fmt.Errorf("%w: keys and values must be UTF-8", ErrInvalidTag)
		case tag.Key == "" || utf8.RuneCountInString(tag.Key) > maxTagKeyChars:
			return fmt.Errorf("%w: a key must have 1 to %d characters", ErrInvalidTag, maxTagKeyChars)
		case utf8.RuneCountInString(tag.Value) > maxTagValueChars:
			return fmt.Errorf("%w: the value of %q has more than %d characters", ErrInvalidTag, tag.Key, maxTagValueChars)
		case slices.ContainsFunc(tags[:i], func(t blobstore.Tag) bool { return t.Key == tag.Key }):
			return fmt.Errorf("%w: the key %q is given twice", ErrInvalidTag, tag.Key)
		}
	}
	return nil
}
