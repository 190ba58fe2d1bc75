package assets

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// Body is the bytes of a file.
type Body struct {
	namespace.BlobReader
	ID string // never stands for two contents; "" for a part of a file
}

// Close lets the bytes go.
func (b *Body) Close() error {
	b.BlobReader.Close()
	return nil
}

func (s *Site) send(ctx context.Context, r *web.Request, t target) (*web.Response, error) {
	hash := s.files[t.file].Hash
	key, etag := fileKey(s.script, hash), `"`+hash+`"`
	file, err := s.store.files.Get(ctx, key)
	if err != nil {
		return nil, fmt.Errorf("read the asset %q: %w", t.file, err)
	}
	response := &web.Response{Status: t.status, Length: file.Size, Header: web.Header{{Name: "etag", Value: etag}}}
	if file.Type != "" {
		response.Header.Add("content-type", file.Type)
	}
	if !r.Header.Has("authorization") && !r.Header.Has("range") {
		response.Header.Add("cache-control", "public, max-age=0, must-revalidate")
	}
	if held := r.Header.Get("if-none-match"); web.ListsETag(held, hash, true) {
		if strings.Contains(held, "W/"+etag) { // the visitor has the compressed form
			response.Header.Set("etag", "W/"+etag)
		}
		response.Status, response.Length = http.StatusNotModified, 0
		return response, nil
	}
	if t.status == http.StatusOK {
		response.Header.Add("accept-ranges", "bytes")
	}
	if r.Method != http.MethodGet || file.Size == 0 {
		return response, nil
	}
	body, err := s.store.open(ctx, file)
	if errors.Is(err, namespace.ErrBlobGone) {
		if now, _ := s.store.files.Get(ctx, key); now.Blob != file.Blob {
			return s.send(ctx, r, t) // it has just been uploaded again
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read the asset %q: %w", t.file, err)
	}
	response.Body, body.ID = body, fmt.Sprint(key, " ", file.Blob)
	if since := r.Header.Get("if-range"); t.status == http.StatusOK && (since == "" || since == etag) {
		return body.applyRange(response, r.Header.Get("range")), nil
	}
	return response, nil
}

// applyRange applies a Range header to the answer that has b for its body.
func (b *Body) applyRange(response *web.Response, header string) *web.Response {
	part, contentRange, err := pipeline.SelectRange(header, response.Length)
	if err != nil {
		b.BlobReader.Close()
		unsatisfied := web.Field{Name: "content-range", Value: fmt.Sprintf("bytes */%d", response.Length)}
		return &web.Response{Status: http.StatusRequestedRangeNotSatisfiable, Header: web.Header{unsatisfied}}
	}
	if contentRange != "" {
		b.Narrow(part.Offset, part.Length)
		b.ID, response.Status, response.Length = "", http.StatusPartialContent, part.Length
		response.Header.Add("content-range", contentRange)
	}
	return response
}
