package s3api

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/uri"
)

// parseTarget sets the call's bucket, key and parameters, and returns its
// decoded path. The path is decoded once and never cleaned: a key is not a file.
func parseTarget(c *call.Call) (string, error) {
	path, err := url.PathUnescape(c.Path)
	key, rooted := strings.CutPrefix(path, "/")
	if err != nil || !rooted || !utf8.ValidString(path) {
		return "", s3err.New(s3err.InvalidURI, "Couldn't parse the specified URI.").With("URI", c.Path)
	}
	if c.Params, err = uri.ParseQuery(c.Query); err != nil {
		return "", s3err.New(s3err.InvalidURI, "The query is invalid: %v.", err)
	}
	if c.Bucket == "" {
		c.Bucket, key, _ = strings.Cut(key, "/")
	}
	if c.Key = key; c.Bucket == "" && key != "" {
		return "", s3err.New(s3err.InvalidURI, "The path must start with a bucket's name.").With("URI", c.Path)
	}
	return path, call.CheckKey(key)
}

// adoptQueryHeaders turns x-amz-* parameters back into the headers that a
// presigner moved into the query, so that handlers look in one place.
func adoptQueryHeaders(c *call.Call) error {
	const prefix = "x-amz-"
	for _, p := range c.Params {
		if len(p.Name) < len(prefix) || !strings.EqualFold(p.Name[:len(prefix)], prefix) || isSigningParam(p) {
			continue
		}
		p.Name = strings.ToLower(p.Name)
		if !httpguts.ValidHeaderFieldName(p.Name) {
			return s3err.Argument(p.Name, p.Value, "The parameter's name is not valid for a header.")
		}
		if err := call.CheckHeaderValue(p); err != nil {
			return err
		}
		if value, ok := c.Header.Lookup(p.Name); !ok {
			c.Header.Add(p.Name, p.Value)
		} else if value != p.Value {
			return s3err.Argument(p.Name, p.Value, "The query and the header give different values.")
		}
	}
	return nil
}

func isSigningParam(p uri.Param) bool {
	switch p.Name {
	case "X-Amz-Algorithm", "X-Amz-Credential", "X-Amz-Date", "X-Amz-Expires", "X-Amz-SignedHeaders", "X-Amz-Signature":
		return true
	case "x-amz-checksum-crc32":
		// The JavaScript SDK presigns the checksum of the body that it does not have.
		return p.Value == "AAAAAA=="
	default:
		return false
	}
}
