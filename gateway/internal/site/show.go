package site

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/gateway/internal/compress"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	minCompressBytes     = 256      // less saves no packet
	maxCompressBytes     = 16 << 20 // a page is compressed whole, while its visitor waits
	maxScriptOutputBytes = 1 << 20  // which is also held whole before it is compressed
	compressedCacheBytes = 64 << 20
)

// show returns an object as a visitor should get it: as the redirect that it
// stands for, or with a type, and compressed if it is text.
func (v *visit) show(ctx context.Context, key string, read pipeline.Read) (*web.Response, error) {
	coding := compress.Negotiate(v.request.Header.Get("accept-encoding"))
	read.Checksum = false
	read.Head = read.Head && coding == compress.Identity // only the body can give its compressed length
	response, err := v.get(ctx, key, read)
	if err != nil {
		return nil, err
	}
	if location := response.Header.Get("x-amz-website-redirect-location"); location != "" {
		_ = response.Close() // nothing was read, so nothing can be lost
		return redirect(http.StatusMovedPermanently, escapeStray(location)), nil
	}
	if response.Status == http.StatusNotModified {
		// It has no type to judge by, but the visitor's ETag shows which form it holds.
		if strings.Contains(read.If.IfNoneMatch, "W/"+response.Header.Get("etag")) {
			weakenETag(&response.Header)
		}
		varyByCoding(&response.Header)
		return response, nil
	}
	guessType(&response.Header, key)
	if !compressible(response.Header) {
		return response, nil
	}
	varyByCoding(&response.Header)
	if coding != compress.Identity && response.Status == http.StatusOK {
		if err := v.encode(ctx, response, coding); err != nil {
			return nil, errors.Join(err, response.Close())
		}
	}
	return response, nil
}

func compressible(h web.Header) bool {
	return isText(h.Get("content-type")) && !h.Has("content-encoding") &&
		!strings.Contains(strings.ToLower(h.Get("cache-control")), "no-transform")
}

// encode compresses a body of a fitting size. The cache knows a stored body by
// its version, and a script's by its content, of which nothing else is proof.
func (v *visit) encode(ctx context.Context, response *web.Response, coding compress.Coding) error {
	stored := pipeline.StoredBody(response)
	if n := response.Length; n < minCompressBytes || n > maxCompressBytes || stored == nil && n > maxScriptOutputBytes {
		return nil
	}
	markEncoded(&response.Header, coding)
	return pipeline.Recode(response, func(body io.Reader) ([]byte, error) {
		if stored != nil {
			name := fmt.Sprintf("%d %s %d %s", v.bucket.ID, stored.ETag, stored.Modified.UnixNano(), stored.Key)
			return v.compressed.Encode(ctx, name, coding, body)
		}
		output, err := io.ReadAll(io.LimitReader(body, response.Length+1))
		if err != nil {
			return nil, fmt.Errorf("read the script's output: %w", err)
		}
		if int64(len(output)) != response.Length {
			return nil, fmt.Errorf("the script's output is not the %d bytes that it declared", response.Length)
		}
		return v.compressed.Encode(ctx, fmt.Sprintf("%d %x", v.bucket.ID, sha256.Sum256(output)), coding, bytes.NewReader(output))
	})
}

func markEncoded(h *web.Header, coding compress.Coding) {
	h.Add("content-encoding", string(coding))
	h.Delete("accept-ranges") // a range is of the stored bytes, and would not continue these
	weakenETag(h)
}

// weakenETag lets an ETag revalidate a compressed page, but never resume it.
func weakenETag(h *web.Header) {
	if etag := h.Get("etag"); strings.HasPrefix(etag, `"`) {
		h.Set("etag", "W/"+etag)
	}
}

func varyByCoding(h *web.Header) {
	switch vary := h.Get("vary"); {
	case vary == "":
		h.Set("vary", "Accept-Encoding")
	case !strings.Contains(strings.ToLower(vary), "accept-encoding"):
		h.Set("vary", vary+", Accept-Encoding")
	}
}
