package edge

import (
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/ledgestore/ledge/internal/web"
)

// setHead copies a response's status and fields. Both names and values can come
// from users, so nothing passes that could end a line or change the framing.
func (c *conn) setHead(head *fasthttp.ResponseHeader, r *web.Response) {
	head.SetStatusCode(r.Status)
	if r.Reason != "" {
		head.SetStatusMessage([]byte(withoutControls(r.Reason)))
	}
	head.DisableNormalizing() // SDKs hand x-amz-meta-* names to programs as they arrive
	for _, f := range r.Header {
		if name := wireName(f.Name); name != "" {
			head.Add(name, withoutControls(f.Value))
		}
	}
	if !r.Header.Has(idHeader) {
		head.Add(idHeader, c.requestID())
	}
}

// wireName returns how a field's name is sent, or "" if it must not be. Names
// that simple clients match by case get their customary spelling.
func wireName(name string) string {
	switch name {
	case "etag":
		return "ETag"
	case "last-modified":
		return "Last-Modified"
	case "accept-ranges":
		return "Accept-Ranges"
	case "content-range":
		return "Content-Range"
	case "content-disposition":
		return "Content-Disposition"
	case "cache-control":
		return "Cache-Control"
	case "location":
		return "Location"
	case "content-length", "transfer-encoding", "trailer", "connection", "keep-alive", "upgrade":
		return ""
	}
	for i := range len(name) {
		if b := name[i]; (b < 'a' || b > 'z') && b != '-' && !isOtherTokenByte(b) {
			if 'A' <= b && b <= 'Z' {
				return wireName(strings.ToLower(name))
			}
			return ""
		}
	}
	return name
}

func isOtherTokenByte(b byte) bool {
	return '0' <= b && b <= '9' || strings.IndexByte("!#$%&'*+.^_`|~", b) >= 0
}

// withoutControls replaces control characters by spaces, byte by byte, since a
// value need not be UTF-8.
func withoutControls(value string) string {
	var clean []byte
	for i := range len(value) {
		if b := value[i]; b < ' ' && b != '\t' || b == 0x7f {
			if clean == nil {
				clean = []byte(value)
			}
			clean[i] = ' '
		}
	}
	if clean == nil {
		return value
	}
	return string(clean)
}
