package pipeline

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/web"
)

// Limits on what is stored beside an object.
const (
	MaxMetadataBytes = 8192 // names without their prefix, and values, of x-amz-meta-*
	MaxHeaderBytes   = 8192 // values of the standard headers, such as Content-Type
	MaxTags          = 10
	MaxTagKeyChars   = 128
	MaxTagValueChars = 256
)

const (
	metadataPrefix     = "x-amz-meta-"
	taggingHeader      = "x-amz-tagging"
	defaultContentType = "binary/octet-stream"
)

// isAttribute reports whether a header is stored with an object.
func isAttribute(name string) bool {
	switch name {
	case "content-type", "content-encoding", "content-language", "content-disposition",
		"cache-control", "expires", "x-amz-website-redirect-location":
		return true
	default:
		return strings.HasPrefix(name, metadataPrefix)
	}
}

// AttributesOf returns what a request's headers ask to have stored with an
// object. It fails with ErrMetadataTooLarge, ErrInvalidTag or ErrInvalidArgument.
func AttributesOf(h web.Header) (blobstore.Attributes, error) {
	header, err := storedHeader(h)
	if err != nil {
		return blobstore.Attributes{}, err
	}
	tags, err := parseTags(h.Get(taggingHeader))
	return blobstore.Attributes{Header: header, Tags: tags}, err
}

func storedHeader(h web.Header) (stored web.Header, err error) {
	var metadataBytes, headerBytes int
	for _, f := range h {
		if !isAttribute(f.Name) {
			continue
		}
		if strings.ContainsAny(f.Value, "\r\n\x00") {
			return nil, fmt.Errorf("%w: header %q holds a line break or NUL", ErrInvalidArgument, f.Name)
		}
		if f.Name == "content-encoding" {
			f.Value = withoutChunking(f.Value)
		}
		if name, ok := strings.CutPrefix(f.Name, metadataPrefix); ok {
			metadataBytes += max(len(name), 1) + len(f.Value)
		} else if headerBytes += len(f.Value); f.Value == "" {
			continue
		}
		if metadataBytes > MaxMetadataBytes || headerBytes > MaxHeaderBytes {
			return nil, fmt.Errorf("%w: user metadata may take %d bytes, and other stored headers %d",
				ErrMetadataTooLarge, MaxMetadataBytes, MaxHeaderBytes)
		}
		stored = merge(stored, f)
	}
	return stored, nil
}

// merge adds a field, joining it to an earlier one of the same name.
func merge(h web.Header, f web.Field) web.Header {
	for i := range h {
		if h[i].Name == f.Name {
			h[i].Value += "," + f.Value
			return h
		}
	}
	return append(h, f)
}

// withoutChunking removes aws-chunked, which describes the request and not the object.
func withoutChunking(encoding string) string {
	chunked := func(coding string) bool { return strings.EqualFold(strings.TrimSpace(coding), "aws-chunked") }
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(strings.Split(encoding, ","), chunked), ","))
}

func parseTags(query string) (tags []blobstore.Tag, err error) {
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" || len(tags) > MaxTags {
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

func formatTags(tags []blobstore.Tag) string {
	pairs := make([]string, len(tags))
	for i, tag := range tags {
		pairs[i] = url.QueryEscape(tag.Key) + "=" + url.QueryEscape(tag.Value)
	}
	return strings.Join(pairs, "&")
}

// CheckTags returns ErrInvalidTag unless an object may carry these tags.
func CheckTags(tags []blobstore.Tag) error {
	if len(tags) > MaxTags {
		return fmt.Errorf("%w: an object can have at most %d tags", ErrInvalidTag, MaxTags)
	}
	for i, tag := range tags {
		switch {
		case !utf8.ValidString(tag.Key) || !utf8.ValidString(tag.Value):
			return fmt.Errorf("%w: keys and values must be UTF-8", ErrInvalidTag)
		case tag.Key == "" || utf8.RuneCountInString(tag.Key) > MaxTagKeyChars:
			return fmt.Errorf("%w: a key must have 1 to %d characters", ErrInvalidTag, MaxTagKeyChars)
		case utf8.RuneCountInString(tag.Value) > MaxTagValueChars:
			return fmt.Errorf("%w: the value of %q has more than %d characters", ErrInvalidTag, tag.Key, MaxTagValueChars)
		case slices.ContainsFunc(tags[:i], func(t blobstore.Tag) bool { return t.Key == tag.Key }):
			return fmt.Errorf("%w: the key %q is given twice", ErrInvalidTag, tag.Key)
		}
	}
	return nil
}

// objectHeader returns the headers that describe an object to its reader.
func objectHeader(o *blobstore.Object) web.Header {
	const room = 9 // for the fields below, a range, a checksum and a request id
	h := append(make(web.Header, 0, len(o.Header)+room), o.Header...)
	if !h.Has("content-type") {
		h.Add("content-type", defaultContentType)
	}
	h.Add("etag", quote(o.ETag))
	h.Add("last-modified", httpDate(o.Modified))
	h.Add("accept-ranges", "bytes")
	return h
}

// describeWhole adds what only some readers get: the checksum, which a client
// would wrongly test against a range, and the number of tags.
func describeWhole(h *web.Header, o *blobstore.Object, withChecksum, withTags bool) {
	if withChecksum {
		addChecksum(h, o.Checksum)
	}
	if withTags && len(o.Tags) > 0 {
		h.Add("x-amz-tagging-count", strconv.Itoa(len(o.Tags)))
	}
}

func addChecksum(h *web.Header, sum checksum.Sum) {
	if sum.Algorithm != checksum.None {
		h.Add(sum.Algorithm.Header(), sum.String())
		h.Add("x-amz-checksum-type", sum.Type())
	}
}

func quote(etag string) string { return `"` + etag + `"` }

func httpDate(t time.Time) string { return t.UTC().Format(http.TimeFormat) }
