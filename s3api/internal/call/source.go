package call

import (
	"net/url"
	"strings"

	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

// SourceHeader turns a PUT into a copy.
const SourceHeader = "x-amz-copy-source"

// Source returns the object that a copy reads, from [/]BUCKET/KEY[?versionId=V].
func (c *Call) Source() (pipeline.Source, error) {
	text := c.Header.Get(SourceHeader)
	escaped, version, _ := strings.Cut(text, "?versionId=")
	path, err := url.QueryUnescape(escaped) // unlike in a path, a plus sign is a space
	bucket, key, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if err != nil || bucket == "" || key == "" {
		return pipeline.Source{}, s3err.Argument(SourceHeader, text, "The source of a copy must be BUCKET/KEY, URL-encoded.")
	}
	if err := CheckKey(key); err != nil {
		return pipeline.Source{}, err
	}
	if err := CheckVersion(SourceHeader, version); err != nil {
		return pipeline.Source{}, err
	}
	source := pipeline.Source{Bucket: bucket, Key: key, Version: version, If: pipeline.SourceConditionsOf(c.Header)}
	source.CustomerKey, err = pipeline.SourceKeyOf(c.Header)
	return source, err
}

// AddSourceVersion tells which version a copy read, unless id is empty.
func AddSourceVersion(h *web.Header, id string) {
	if id != "" {
		h.Add(SourceHeader+"-version-id", id)
	}
}
