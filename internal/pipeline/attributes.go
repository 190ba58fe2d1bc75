package pipeline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/web"
)

// Limits on what is stored beside an object.
const (
	MaxMetadataBytes = 8192 // names without their prefix, and values, of x-amz-meta-*
	MaxHeaderBytes   = 8192 // values of the standard headers, such as Content-Type
	maxRedirectBytes = 2048 // x-amz-website-redirect-location
)

const (
	metadataPrefix     = "x-amz-meta-"
	redirectHeader     = "x-amz-website-redirect-location"
	checksumTypeHeader = "x-amz-checksum-type"
	defaultContentType = "binary/octet-stream"
)

// isAttribute reports whether a header is stored with an object.
func isAttribute(name string) bool {
	switch name {
	case "content-type", "content-encoding", "content-language", "content-disposition",
		"cache-control", "expires", redirectHeader:
		return true
	default:
		return strings.HasPrefix(name, metadataPrefix)
	}
}

// attributesOf returns what a request's headers ask to have stored with an object.
func attributesOf(h web.Header) (a blobstore.Attributes, err error) {
	if a.Header, err = StoredHeader(h); err != nil {
		return a, err
	}
	if err := checkRedirect(a.Header.Get(redirectHeader)); err != nil {
		return a, err
	}
	if a.Tags, err = parseTags(h.Get(taggingHeader)); err != nil {
		return a, err
	}
	if a.Retention, err = retentionOf(h); err != nil {
		return a, err
	}
	a.LegalHold, err = legalHoldOf(h)
	return a, err
}

func checkRedirect(location string) error {
	starts := func(prefix string) bool { return strings.HasPrefix(location, prefix) }
	if location == "" || len(location) <= maxRedirectBytes && (starts("/") || starts("http://") || starts("https://")) {
		return nil
	}
	return fmt.Errorf("%w: %s must start with /, http:// or https://, and have at most %d bytes",
		ErrInvalidArgument, redirectHeader, maxRedirectBytes)
}

// StoredHeader returns those fields of h that are kept with an object.
func StoredHeader(h web.Header) (stored web.Header, err error) {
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

// objectHeader returns the headers that describe an object to its reader.
func (s *Session) objectHeader(o *blobstore.Object, customerKey []byte) web.Header {
	const room = 9 // for the usual fields below, a range, a checksum and a request id
	h := append(make(web.Header, 0, len(o.Header)+room), o.Header...)
	if !h.Has("content-type") {
		h.Add("content-type", defaultContentType)
	}
	h.Add("etag", quote(o.ETag))
	h.Add("last-modified", web.Date(o.Modified))
	h.Add("accept-ranges", "bytes")
	if len(o.Tags) > 0 && s.mayReadTags(o) {
		h.Add("x-amz-tagging-count", strconv.Itoa(len(o.Tags)))
	}
	s.AddVersion(&h, o)
	s.addLock(&h, o)
	AddEncryption(&h, o.Cipher, customerKey)
	s.addExpiration(&h, o)
	return h
}

func (s *Session) mayReadTags(o *blobstore.Object) bool {
	if s.call.Version != "" {
		return s.allowedOn(access.GetObjectVersionTagging, o)
	}
	return s.allowedOn(access.GetObjectTagging, o)
}

func addChecksum(h *web.Header, sum checksum.Sum) {
	if sum.Algorithm != checksum.None {
		h.Add(sum.Algorithm.Header(), sum.String())
		h.Add(checksumTypeHeader, sum.Type())
	}
}

func quote(etag string) string { return `"` + etag + `"` }
