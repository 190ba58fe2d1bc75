package pipeline

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
)

// scriptRequest restates a client's request as a plain method on /KEY, without
// its credentials or anything that the pipeline acts on itself.
func scriptRequest(c Call, method string) *web.Request {
	client := c.Request
	r := &web.Request{
		Method: method, Scheme: client.Scheme, Host: client.Host, Client: client.Client,
		Path: keyPath(c.Key), Query: scriptQuery(client, c.Version),
		Header: make(web.Header, 0, len(client.Header)),
	}
	for _, f := range client.Header {
		// Cache-Control is also a reader's directive, and stored only by a PUT.
		if !isProtocol(f) && (!isAttribute(f.Name) || f.Name == "cache-control" && method != http.MethodPut) {
			r.Header = append(r.Header, f)
		}
	}
	return r
}

// describeBody adds the headers of what a PUT is about to store.
func describeBody(r *web.Request, attributes blobstore.Attributes) {
	r.Header = append(r.Header, attributes.Header...)
	if len(attributes.Tags) > 0 {
		r.Header.Add(taggingHeader, FormatTags(attributes.Tags))
	}
	if r.Length != web.UnknownLength {
		r.Header.Add("content-length", strconv.FormatInt(r.Length, 10))
	}
}

func isProtocol(f web.Field) bool {
	switch f.Name {
	case "authorization":
		return strings.HasPrefix(f.Value, "AWS4-") || strings.HasPrefix(f.Value, "AWS ")
	case "range", "if-range", "if-match", "if-none-match", "if-modified-since", "if-unmodified-since",
		"expect", "content-md5":
		return true
	default:
		return isFraming(f) || strings.HasPrefix(f.Name, "x-amz-") || strings.HasPrefix(f.Name, "amz-sdk-")
	}
}

// isFraming reports whether a header describes one hop of a transfer.
func isFraming(f web.Field) bool {
	switch f.Name {
	case "content-length", "transfer-encoding", "trailer", "te", "connection", "keep-alive", "upgrade":
		return true
	default:
		return false
	}
}

// scriptQuery drops a presigned URL's credentials and the parameters that only
// select an S3 operation. The rest keeps its order and spelling, and the version
// is the one acted on, which for a copy or a batch is not in the client's query.
func scriptQuery(client *web.Request, version string) string {
	presignedV2 := strings.Contains(client.Query, "AWSAccessKeyId=")
	var kept []string
	for pair := range strings.SplitSeq(client.Query, "&") {
		name, _, _ := strings.Cut(pair, "=")
		if decoded, err := url.QueryUnescape(name); err == nil {
			name = decoded
		}
		switch {
		case pair == "", strings.HasPrefix(strings.ToLower(name), "x-amz-"):
		case name == "x-id", name == "uploadId", name == "partNumber", name == versionParam:
		case name == "attributes" && client.Header.Has("x-amz-object-attributes"):
		case name == "delete" && client.Method == http.MethodPost:
		case presignedV2 && (name == "AWSAccessKeyId" || name == "Signature" || name == "Expires"):
		default:
			kept = append(kept, pair)
		}
	}
	if version != "" {
		kept = append(kept, versionParam+"="+url.QueryEscape(version))
	}
	return strings.Join(kept, "&")
}

// keyPath gives each key one spelling, whatever escapes the client used, so a
// guard that compares paths cannot be passed by escaping a letter. It escapes
// only what a URL parser would not leave alone.
func keyPath(key string) string {
	const hex = "0123456789ABCDEF"
	path := append(make([]byte, 0, len(key)+1), '/')
	for _, c := range []byte(key) {
		if c <= ' ' || c > '~' || strings.IndexByte("\"#%<>?\\^`{|}", c) >= 0 {
			path = append(path, '%', hex[c>>4], hex[c&0xf])
		} else {
			path = append(path, c)
		}
	}
	return string(path)
}

// hasDotSegment reports whether a URL parser would turn the key into another.
func hasDotSegment(key string) bool {
	for segment := range strings.SplitSeq(key, "/") {
		if segment == "." || segment == ".." {
			return true
		}
	}
	return false
}
